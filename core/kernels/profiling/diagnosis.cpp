#include "core/kernels/profiling/diagnosis.h"

#include "core/kernels/profiling/culprits.h"
#include "remote/text.h"

#include <map>

namespace gpuci {
namespace {

/// From here on a unit counts as what limits the kernel. Nsight Compute's own rules draw the line here too.
constexpr double busyShare = 0.6;
/// Below this, it has room left, and waiting costs more than its work does.
constexpr double saturatedShare = 0.75;
constexpr double wastefulShare = 0.45;
/// Of the samples. Lines with fewer are not what limits a kernel.
constexpr double tellingShare = 0.25;
constexpr double warpThreads = 32;

QString percent(const std::optional<double>& share)
{
    return text("{:.0f}%", 100 * share.value_or(0));
}

QString at(const std::optional<SourcePlace>& place)
{
    return place ? text(" at {}:{}", place->file.section('/', -1), place->line) : QString();
}

struct Wait {
    const char* what;
    const char* advice;
};

const std::map<QString, Wait> waits{
    {"long_scoreboard", {"for global memory", "Give each thread more independent loads, or wider ones"}},
    {"lg_throttle", {"to issue global accesses", "Use fewer and wider ones"}},
    {"short_scoreboard", {"for shared memory or special functions", "Keep more in registers"}},
    {"mio_throttle", {"to issue shared-memory accesses", "Use fewer and wider ones"}},
    {"barrier", {"at a barrier", "Use fewer, or even out the work before them"}},
    {"membar", {"at a memory fence", "Use fewer, or narrow their scope"}},
    {"math_pipe_throttle", {"for a busy arithmetic unit", "Look for FP64, division or special functions"}},
    {"wait", {"for their own last instruction", "Give each thread independent work"}},
};

/// Each rule gives a diagnosis if it holds.
class Rules {
public:
    using Finding = std::optional<Diagnosis>;

    Rules(const Profile& profile, const Clues& clues, const Instructions& instructions)
        : m_profile(profile)
        , m_clues(clues)
        , m_code(instructions)
        , m_samples(std::max(totalOf(instructions, &Instruction::samples), 1.0))
    {
    }

    Finding localMemory() const
    {
        const auto waiting = [](const Instruction& each) {
            return each.stalls.value("long_scoreboard") + each.stalls.value("lg_throttle");
        };
        const bool waitsForIt = m_code.empty() ? m_clues.localSectors > busyShare && m_profile.compute < busyShare
                                               : samplesOnLinesWith(m_code, &Instruction::localSectors, waiting) > tellingShare * m_samples;
        if (m_clues.localSectors < 0.3 || !waitsForIt)
            return {};
        const auto line = heaviestLine(m_code, &Instruction::localSectors);
        const QString traffic = text("local memory makes {} of its memory traffic", percent(m_clues.localSectors));
        // A spill lies at a fixed distance from the stack pointer.
        const double indexed = totalOf(m_code,
            [](const Instruction& each) { return each.text.contains("[R1]") || each.text.contains("[R1+0x") ? 0 : each.localSectors; });
        if (indexed > totalOf(m_code, &Instruction::localSectors) / 2)
            return Diagnosis{text("Bound by an array in local memory{}: {}. An index that the compiler does not know keeps an array out of "
                                  "registers. Unroll the loop, or use shared memory.",
                                 at(line), traffic),
                line};
        return Diagnosis{text("Bound by register spills{}: {}. A thread has {:.0f} registers. {}", at(line), traffic, m_clues.registers,
                             m_clues.registers < 255
                                 ? "Allow it more, by loosening __launch_bounds__ or with smaller blocks, or keep fewer values alive."
                                 : "Keep fewer values alive, as with a smaller tile for each thread."),
            line};
    }

    Finding atomics() const
    {
        const Weight onShared = executionsOf("ATOMS");
        const auto notLoading = [](const Instruction& each) { return each.samples - each.stalls.value("long_scoreboard"); };
        if (m_profile.dram >= busyShare)
            return {};
        if (m_clues.atomicUnit >= 0.2) {
            const auto line = heaviestLine(m_code, executionsOf(R"((RED|ATOM)G?\b)"));
            return Diagnosis{
                text("Bound by atomics{}, which queue up in L2 while compute runs at {} of peak. Reduce within each warp or block "
                     "first, so that fewer reach the same address.",
                    at(line), percent(m_profile.compute)),
                line};
        }
        const bool conflicted = totalOf(m_code, [&](const Instruction& each) { return onShared(each) > 0 ? each.bankConflicts : 0; })
            > totalOf(m_code, &Instruction::bankConflicts) / 2;
        const double share = samplesOnLinesWith(m_code, onShared, notLoading) / m_samples;
        if (share < wastefulShare && !(conflicted && bankConflicts()))
            return {};
        const auto line = heaviestLine(m_code, onShared);
        return Diagnosis{
            text("Bound by atomics on shared memory{}, which take turns at each address. Reduce within each warp first, or give "
                 "each warp a copy of its own.",
                at(line)),
            line};
    }

    Finding smallGrid() const
    {
        if (isBusy() || !m_profile.waves || m_profile.waves >= 0.5)
            return {};
        return Diagnosis{
            text("Bound by the size of its grid, which fills {} of the device. Launch more blocks.", percent(m_profile.waves))};
    }

    Finding bankConflicts() const
    {
        if (!isInCaches() || m_profile.l1 < busyShare || m_profile.l1 <= m_profile.l2 || m_profile.bankConflicts <= wastefulShare)
            return {};
        const auto line = heaviestLine(m_code, &Instruction::bankConflicts);
        return Diagnosis{
            text("Bound by bank conflicts{}, which make {} of shared memory's work and keep it at {} of peak. Pad or swizzle its rows.",
                at(line), percent(m_profile.bankConflicts), percent(m_profile.l1)),
            line};
    }

    Finding starvedTensorCores() const
    {
        // The counter also takes in some moves of constants.
        const bool multiplies = m_code.empty() ? m_profile.tensor > 0.1 : totalOf(m_code, executionsOf(R"(\w*MMA\b)")) > 0;
        if (!multiplies || m_profile.tensor < 0.01 || m_profile.tensor >= 0.4 || m_profile.dram >= busyShare)
            return {};
        const QString lead = text("Bound by starved tensor cores, which work {} of the time.", percent(m_profile.tensor));
        if (m_profile.compute >= busyShare) {
            const auto line = heaviestLine(m_code, &Instruction::executed);
            return Diagnosis{text("{} Other instructions, most of all those{}, keep compute at {} of peak. Do less for each product.", lead,
                                 line ? at(line) : " around them", percent(m_profile.compute)),
                line};
        }
        const Stall* stall = chiefStall();
        const bool onGlobal = stall != nullptr && (stall->reason == "long_scoreboard" || stall->reason == "lg_throttle");
        return withStall(lead,
            onGlobal ? "Stage tiles in shared memory, and load the next while this one is multiplied"
                     : "Give each warp a larger tile, so that it multiplies more for each load and barrier");
    }

    Finding uncoalesced() const
    {
        if (!isInCaches() || m_clues.wastedSectors <= wastefulShare || m_profile.memory <= busyShare / 2)
            return {};
        const bool stores = m_clues.wastedByStores;
        const auto line = heaviestLine(
            m_code, [&](const Instruction& each) { return each.opcode().startsWith("ST") == stores ? each.wastedSectors : 0; });
        return Diagnosis{
            text("Bound by uncoalesced {}{}: they use {} of each sector that they move, so the caches run at {} of peak and DRAM "
                 "at only {}. Have neighbouring threads {} neighbouring addresses.",
                stores ? "stores" : "loads", at(line), percent(stores ? m_profile.storeEfficiency : m_profile.loadEfficiency),
                percent(std::max(m_profile.l1, m_profile.l2)), percent(m_profile.dram), stores ? "write" : "read"),
            line};
    }

    Finding divergence() const
    {
        const double threads = totalOf(m_code, &Instruction::threads) / std::max(totalOf(m_code, &Instruction::executed), 1.0);
        const auto sparse = [](const Instruction& each) { return each.threads <= each.executed * warpThreads / 2 ? each.samples : 0; };
        // A lone thread that feeds the tensor cores is meant to be alone.
        if (threads > 0.55 * warpThreads || totalOf(m_code, sparse) < tellingShare * m_samples || m_profile.dram >= busyShare
            || m_profile.tensor >= 0.4)
            return {};
        if (m_clues.blockSize > 0 && m_clues.blockSize < warpThreads)
            return Diagnosis{text(
                "Bound by its blocks of {:.0f} threads, which leave most of each warp idle. Use a multiple of 32.", m_clues.blockSize)};
        const auto line = heaviestLine(m_code, [](const Instruction& each) { return (warpThreads * each.executed) - each.threads; });
        return Diagnosis{
            text("Bound by divergence{}: on average, {:.0f} of a warp's 32 threads are active. Have a warp's threads take the same "
                 "branches, and as many turns of each loop.",
                at(line), threads),
            line};
    }

    Finding latency() const
    {
        if (isBusy())
            return {};
        return withStall(text("Bound by latency: memory runs at {} of peak and compute at {}, with {} occupancy.",
            percent(m_profile.memory), percent(m_profile.compute), percent(m_profile.occupancy)));
    }

    Diagnosis busiestUnit() const
    {
        const Unit unit = m_profile.compute > m_profile.memory ? arithmeticUnit() : memoryUnit();
        if (unit.share < saturatedShare)
            return withStall(text("Bound by latency and by {}, at {} of peak.", unit.name, percent(unit.share)));
        const auto line = heaviestLine(m_code, executionsOf(unit.opcodes));
        return {
            text("Bound by {}, at {} of peak{}. {}", unit.name, percent(unit.share), line ? ", mostly" + at(line) : "", unit.advice), line};
    }

private:
    struct Unit {
        const char* name;
        std::optional<double> share;
        const char* opcodes; ///< Those that load it.
        const char* advice;
    };

    bool isBusy() const { return std::max(m_profile.memory, m_profile.compute) >= busyShare; }
    bool isInCaches() const { return m_profile.memory >= m_profile.compute && m_profile.dram < busyShare; }

    bool mostly(const char* opcodes, const char* among) const
    {
        return totalOf(m_code, executionsOf(opcodes)) > totalOf(m_code, executionsOf(among)) / 2;
    }

    std::optional<Unit> shuffles() const
    {
        if (!mostly("SHFL", R"(SHFL|(LD|ST)[SGL]?\b|LDSM)") || m_profile.l1 < busyShare)
            return {};
        return Unit{"warp shuffles", m_profile.l1, "SHFL", "Have each thread reduce more by itself first."};
    }

    Unit arithmeticUnit() const
    {
        constexpr auto special = R"(MUFU|F2F\b|F2I\b|I2F\b|FRND|POPC|FLO\b)";
        constexpr auto conversions = R"(F2F\.\S*F64)";
        constexpr auto meantFloats = "If floats were meant, write 0.5f for 0.5, and sqrtf for sqrt.";
        const auto leads = [&](double share) { return share > 0.9 * m_profile.compute.value_or(0); };
        if (m_profile.tensor >= busyShare)
            return {"the tensor cores", m_profile.compute, R"(\w*MMA\b)", "Only fewer or cheaper instructions will gain much."};
        if (leads(m_clues.doubleUnit))
            return {"FP64 arithmetic", m_profile.compute, "DFMA|DADD|DMUL|DSETP", meantFloats};
        if (leads(m_clues.specialUnit) && mostly(conversions, special))
            return {"conversions between float and double", m_profile.compute, conversions, meantFloats};
        if (leads(m_clues.specialUnit))
            return {"special functions and conversions", m_profile.compute, special,
                "Look for exp, sin, sqrt, division and casts to share or hoist."};
        return shuffles().value_or(Unit{"compute", m_profile.compute, "", "Only fewer or cheaper instructions will gain much."});
    }

    Unit memoryUnit() const
    {
        constexpr auto global = R"((LD|ST)G?\b|LDGSTS|UTMA|UBLKCP)";
        if (m_profile.dram >= busyShare)
            return {"DRAM bandwidth", m_profile.dram, global, "Only moving fewer bytes will gain much."};
        if (m_profile.l2 > m_profile.l1)
            return {"the L2 cache", m_profile.l2, global, "Reuse data in shared memory or registers."};
        return shuffles().value_or(
            Unit{"L1 and shared memory", m_profile.l1, R"((LD|ST)[SG]?\b|LDSM)", "Keep more in registers, or load wider types."});
    }

    /// The largest that the source can do something about, or null.
    const Stall* chiefStall() const
    {
        for (const Stall& stall : m_profile.stalls)
            if (waits.contains(stall.reason) && stall.share > m_profile.stalls.front().share / 2)
                return &stall;
        return nullptr;
    }

    Diagnosis withStall(const QString& lead, const char* advice = nullptr) const
    {
        const Stall* stall = chiefStall();
        if (stall == nullptr) {
            const auto line = heaviestLine(m_code, &Instruction::samples);
            return {line ? text("{} Warps spend most time{}.", lead, at(line)) : lead, line};
        }
        const Wait& wait = waits.at(stall->reason);
        const auto line = causeOfStall(m_code, stall->reason);
        return {text("{} Warps spend {} of their time waiting {}{}. {}.", lead, percent(stall->share), wait.what,
                    line ? (stall->reason == "long_scoreboard" ? ", mostly for what is loaded" : ", mostly") + at(line) : "",
                    advice != nullptr ? advice : wait.advice),
            line};
    }

    const Profile& m_profile;
    const Clues& m_clues;
    const Instructions& m_code;
    double m_samples;
};

} // namespace

Diagnosis diagnose(const Profile& profile, const Clues& clues, const Instructions& instructions)
{
    if (!profile.memory || !profile.compute)
        return {};
    const Rules rules(profile, clues, instructions);
    for (const auto rule : {&Rules::localMemory, &Rules::atomics, &Rules::smallGrid, &Rules::bankConflicts, &Rules::starvedTensorCores,
             &Rules::uncoalesced, &Rules::divergence, &Rules::latency})
        if (const Rules::Finding finding = (rules.*rule)())
            return *finding;
    return rules.busiestUnit();
}

} // namespace gpuci
