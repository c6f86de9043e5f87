#include "core/kernels/profiling/bound.h"

#include "remote/text.h"

#include <map>

namespace gpuci {
namespace {

/// From here on a unit counts as what limits the kernel. Nsight Compute's own rules draw the line here too.
constexpr double busyShare = 0.6;
/// Below this, it has room left, and waiting costs more than its work does.
constexpr double saturatedShare = 0.75;
constexpr double wastefulShare = 0.45;

QString percent(const std::optional<double>& share)
{
    return text("{:.0f}%", 100 * share.value_or(0));
}

QString uncoalesced(const Profile& profile, bool stores)
{
    return text("Bound by uncoalesced {}: they use {} of each sector that they move, so the caches run at {} of peak and DRAM at only {}. "
                "Have neighbouring threads {} neighbouring addresses.",
        stores ? "stores" : "loads", percent(stores ? profile.storeEfficiency : profile.loadEfficiency),
        percent(std::max(profile.l1, profile.l2)), percent(profile.dram), stores ? "write" : "read");
}

struct BusiestUnit {
    QString name;
    std::optional<double> share;
    QString advice;
};

BusiestUnit busiestUnit(const Profile& profile)
{
    if (profile.compute > profile.memory)
        return {profile.tensor >= busyShare ? "the tensor cores" : "compute", profile.compute,
            "Only fewer or cheaper instructions will gain much."};
    if (profile.dram >= busyShare)
        return {"DRAM bandwidth", profile.dram, "Only moving fewer bytes will gain much."};
    if (profile.l2 > profile.l1)
        return {"the L2 cache", profile.l2, "Reuse data in shared memory or registers."};
    return {"L1 and shared memory", profile.l1, "Keep more in registers, or load wider types."};
}

/// A sentence on the chief stall that the source can do something about, or nothing.
QString stallAdvice(const Profile& profile)
{
    static const std::map<QString, const char*> waits{
        {"long_scoreboard", "for global memory. Give each thread more independent loads, or wider ones"},
        {"lg_throttle", "to issue global accesses. Use fewer and wider ones"},
        {"short_scoreboard", "for shared memory or special functions. Keep more in registers"},
        {"mio_throttle", "to issue shared-memory accesses. Use fewer and wider ones"},
        {"barrier", "at barriers. Use fewer, or even out the work between them"},
        {"math_pipe_throttle", "for a busy arithmetic unit. Look for FP64, division or special functions"},
        {"wait", "for their own last instruction. Give each thread independent work"},
    };
    for (const Stall& stall : profile.stalls)
        if (waits.contains(stall.reason) && stall.share > profile.stalls.front().share / 2)
            return text(" Warps spend {} of their time waiting {}.", percent(stall.share), waits.at(stall.reason));
    return {};
}

} // namespace

QString describeBound(const Profile& profile, const WastedSectors& wasted)
{
    if (!profile.memory || !profile.compute)
        return {};
    const bool busy = std::max(profile.memory, profile.compute) >= busyShare;
    const bool inCaches = profile.memory >= profile.compute && profile.dram < busyShare;
    if (!busy && profile.waves && profile.waves < 0.5)
        return text("Bound by the size of its grid, which fills {} of the device. Launch more blocks.", percent(profile.waves));
    if (inCaches && wasted.share > wastefulShare && profile.memory > busyShare / 2)
        return uncoalesced(profile, wasted.byStores);
    if (inCaches && profile.l1 >= busyShare && profile.l1 > profile.l2 && profile.bankConflicts > wastefulShare)
        return text("Bound by bank conflicts, which make {} of shared memory's work and keep it at {} of peak. Pad its rows.",
            percent(profile.bankConflicts), percent(profile.l1));
    if (!busy)
        return text("Bound by latency: memory runs at {} of peak and compute at {}, with {} occupancy.{}", percent(profile.memory),
            percent(profile.compute), percent(profile.occupancy), stallAdvice(profile));
    const BusiestUnit unit = busiestUnit(profile);
    if (unit.share < saturatedShare)
        return text("Bound by latency and by {}, at {} of peak.{}", unit.name, percent(unit.share), stallAdvice(profile));
    return text("Bound by {}, at {} of peak. {}", unit.name, percent(unit.share), unit.advice);
}

} // namespace gpuci
