#include "core/profiling/bound.h"

#include "remote/text.h"

#include <map>

namespace gpuci {
namespace {

/// From here on a unit counts as what limits the kernel. Nsight Compute's own rules draw the line here too.
constexpr double busyShare = 0.6;
constexpr double wastefulShare = 0.3;

QString percent(const std::optional<double>& share)
{
    return text("{:.0f}%", 100 * share.value_or(0));
}

QString uncoalesced(const Profile& profile)
{
    const bool stores = profile.storeEfficiency.value_or(1) <= profile.loadEfficiency.value_or(1);
    return text("Bound by uncoalesced {}: they use {} of each sector that they move, so the caches run at {} of peak and DRAM at only {}. "
                "Have neighbouring threads {} neighbouring addresses.",
        stores ? "stores" : "loads", percent(stores ? profile.storeEfficiency : profile.loadEfficiency),
        percent(std::max(profile.l1, profile.l2)), percent(profile.dram), stores ? "write" : "read");
}

QString memoryBound(const Profile& profile)
{
    if (profile.dram >= busyShare)
        return text("Bound by DRAM bandwidth, at {} of peak. Only moving fewer bytes will gain much.", percent(profile.dram));
    if (profile.l2 > profile.l1)
        return text("Bound by the L2 cache, at {} of peak. Reuse data in shared memory or registers.", percent(profile.l2));
    return text("Bound by L1 and shared memory, at {} of peak. Keep more in registers, or load wider types.", percent(profile.l1));
}

QString latencyBound(const Profile& profile)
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
    QString sentence = text("Bound by latency: memory runs at {} of peak and compute at {}, with {} occupancy.", percent(profile.memory),
        percent(profile.compute), percent(profile.occupancy));
    for (const Stall& stall : profile.stalls)
        if (waits.contains(stall.reason) && stall.share > profile.stalls.front().share / 2)
            return sentence + text(" Warps spend {} of their time waiting {}.", percent(stall.share), waits.at(stall.reason));
    return sentence;
}

} // namespace

QString describeBound(const Profile& profile, double wastedSectors)
{
    if (!profile.memory || !profile.compute)
        return {};
    const bool memoryFirst = profile.memory >= profile.compute;
    const bool busy = std::max(profile.memory, profile.compute) >= busyShare;
    if (!busy && profile.waves < 0.25)
        return text("Bound by the size of its grid, which fills {} of the device. Launch more blocks.", percent(profile.waves));
    if (memoryFirst && profile.dram < busyShare && wastedSectors > wastefulShare && profile.memory > wastefulShare)
        return uncoalesced(profile);
    if (!busy)
        return latencyBound(profile);
    if (memoryFirst && profile.dram < busyShare && profile.l1 > profile.l2 && profile.bankConflicts > wastefulShare)
        return text("Bound by bank conflicts, which make {} of shared memory's work and keep it at {} of peak. Pad its rows.",
            percent(profile.bankConflicts), percent(profile.l1));
    if (memoryFirst)
        return memoryBound(profile);
    return text("Bound by {}, at {} of peak. Only fewer or cheaper instructions will gain much.",
        profile.tensor >= busyShare ? "the tensor cores" : "compute", percent(profile.compute));
}

} // namespace gpuci
