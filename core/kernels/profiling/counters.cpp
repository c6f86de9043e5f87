#include "core/kernels/profiling/counters.h"

#include "core/format/symbols.h"
#include "core/kernels/profiling/diagnosis.h"
#include "core/kernels/profiling/hot_lines.h"
#include "remote/text.h"

#include <QHash>
#include <QRegularExpression>

namespace gpuci {
namespace {

constexpr double sectorBytes = 32;

QString operationCounter(QChar precision, const char* operation)
{
    return text("smsp__sass_thread_inst_executed_op_{}{}_pred_on.sum", QString(precision), operation);
}

QString sectorCounter(const char* access)
{
    return text("smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.ratio", access);
}

/// One row of the table.
class CountedLaunch {
public:
    CountedLaunch(const QStringList& names, const QStringList& values, size_t placeInReport)
        : place(placeInReport)
    {
        for (qsizetype i = 0; i < names.size(); ++i)
            m_values[names[i]] = values.value(i);
    }

    QString kernel() const { return kernelName(m_values["Kernel Name"]); }

    std::optional<double> number(const QString& name) const
    {
        bool valid = false;
        const double value = m_values.value(name).remove(',').toDouble(&valid);
        return valid && std::isfinite(value) ? std::optional(value) : std::nullopt;
    }

    std::optional<double> share(const QString& name, double whole = 100) const
    {
        const auto value = number(name);
        return value && whole > 0 ? std::optional(*value / whole) : std::nullopt;
    }

    /// Of the work that `counter` counts, the share that a perfect pattern of access would have spared.
    std::optional<double> excess(const QString& counter) const
    {
        const auto needed = share(counter + "_ideal", number(counter).value_or(0));
        return needed ? std::optional(1 - *needed) : std::nullopt;
    }

    /// 'f', 'd' or 'h'. A multiply-add counts twice.
    double operations(QChar precision) const
    {
        const auto count = [&](const char* operation) { return number(operationCounter(precision, operation)).value_or(0); };
        return count("add") + count("mul") + (2 * count("fma"));
    }

    std::vector<Stall> stalls() const
    {
        static const QRegularExpression counter(R"(^smsp__average_warps_issue_stalled_(\w+)_per_issue_active\.ratio$)");
        std::vector<Stall> stalls;
        double cycles = 0;
        for (auto entry = m_values.begin(); entry != m_values.end(); ++entry) {
            if (const QRegularExpressionMatch match = counter.match(entry.key()); match.hasMatch()) {
                stalls.push_back({match.captured(1), number(entry.key()).value_or(0)});
                cycles += stalls.back().share;
            }
        }
        // A warp that is selected is working.
        std::erase_if(stalls, [&](const Stall& stall) { return stall.reason == "selected" || stall.share <= cycles / 100; });
        for (Stall& stall : stalls)
            stall.share /= cycles;
        std::ranges::sort(stalls, std::greater{}, &Stall::share);
        return stalls;
    }

    size_t place;

private:
    QHash<QString, QString> m_values;
};

/// The second row holds the units.
std::vector<CountedLaunch> launchesIn(const QString& csv)
{
    const std::vector<QStringList> rows = rowsOfNcuCsv(csv);
    std::vector<CountedLaunch> launches;
    for (const QStringList& row : rows)
        if (CountedLaunch launch(rows.front(), row, launches.size()); launch.number(durationCounter))
            launches.push_back(std::move(launch));
    return launches;
}

void addTotals(Profile& profile, const std::vector<CountedLaunch>& launches)
{
    double bytes = 0;
    double singles = 0;
    double doubles = 0;
    double halves = 0;
    bool tensors = false;
    for (const CountedLaunch& launch : launches) {
        for (const QString way : {"read", "write"}) // sm_120 has other names for them
            bytes += launch.number("dram__bytes_" + way + ".sum").value_or(launch.number("dram__bytes_op_" + way + ".sum").value_or(0));
        singles += launch.operations('f');
        doubles += launch.operations('d');
        halves += launch.operations('h');
        tensors = tensors || launch.share("sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed") > 0.01;
    }
    if (bytes > 0)
        profile.bytes = bytes;
    // A count that misses most of the work would put the kernel in the wrong place.
    if (!tensors && singles + doubles > halves)
        profile.flops = singles + doubles;
    profile.doublePrecision = doubles > singles;
}

Clues cluesIn(const CountedLaunch& launch, const Profile& profile)
{
    const auto count = [&](const QString& name) { return launch.number(name).value_or(0); };
    const auto unusedSectors = [&](const char* access, const std::optional<double>& efficiency) {
        return count(text("l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum", access)) * (1 - efficiency.value_or(1));
    };
    const double local = count("memory_l2_theoretical_sectors_local");
    return {.wastedSectors = launch.excess("memory_l2_theoretical_sectors_global").value_or(0),
        .wastedByStores = unusedSectors("st", profile.storeEfficiency) > unusedSectors("ld", profile.loadEfficiency),
        .localSectors = local > 0 ? local / (local + count("memory_l2_theoretical_sectors_global")) : 0,
        .atomicUnit = count("lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed") / 100,
        .specialUnit = count("sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active") / 100,
        .doubleUnit = count("sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active") / 100,
        .registers = count("launch__registers_per_thread"),
        .blockSize = count("launch__block_size"),
        .samples = count("smsp__pcsamp_sample_count")};
}

/// The launches are not `whole` if the limit may have cut some off.
Profile profileOf(const std::vector<CountedLaunch>& launches, bool whole, const std::function<Instructions(size_t)>& instructionsOf)
{
    Profile profile;
    if (launches.empty()) {
        profile.problem = "it launches no kernel, and copies have none.";
        return profile;
    }
    const CountedLaunch& longest =
        *std::ranges::max_element(launches, {}, [](const CountedLaunch& each) { return each.number(durationCounter); });
    const auto throughput = [&](const char* unit) { return longest.share(text("{}.avg.pct_of_peak_sustained_elapsed", unit)); };
    const auto efficiency = [&](const char* access) {
        const auto used = longest.share(sectorCounter(access), sectorBytes);
        return used > 0 ? used : std::nullopt; // 0 where there is no such access
    };

    profile.kernel = longest.kernel();
    profile.launches = static_cast<int>(launches.size());
    profile.seconds = longest.share(durationCounter, 1e9);
    profile.compute = throughput("sm__throughput");
    profile.memory = throughput("gpu__compute_memory_throughput");
    profile.dram = throughput("gpu__dram_throughput");
    profile.l2 = throughput("lts__throughput");
    profile.l1 = longest.share("l1tex__throughput.avg.pct_of_peak_sustained_active");
    profile.tensor = throughput("sm__pipe_tensor_cycles_active");
    profile.l1HitRate = longest.share("l1tex__t_sector_hit_rate.pct");
    profile.l2HitRate = longest.share("lts__t_sector_hit_rate.pct");
    profile.occupancy = longest.share("sm__warps_active.avg.pct_of_peak_sustained_active");
    profile.occupancyLimit = longest.share("sm__maximum_warps_per_active_cycle_pct");
    profile.waves = longest.number("launch__waves_per_multiprocessor");
    profile.loadEfficiency = efficiency("ld");
    profile.storeEfficiency = efficiency("st");
    profile.bankConflicts = longest.excess("memory_l1_wavefronts_shared");
    profile.stalls = longest.stalls();
    if (whole)
        addTotals(profile, launches);
    const Clues clues = cluesIn(longest, profile);
    const Instructions instructions = instructionsOf ? instructionsOf(longest.place) : Instructions();
    const Diagnosis diagnosis = diagnose(profile, clues, instructions);
    profile.bound = diagnosis.sentence;
    profile.lines = hotLinesOf(instructions, clues.samples, diagnosis.cause);
    return profile;
}

} // namespace

QStringList extraCounters()
{
    QStringList names{sectorCounter("ld"), sectorCounter("st")};
    for (const QChar precision : QString("fdh"))
        for (const char* operation : {"add", "mul", "fma"})
            names << operationCounter(precision, operation);
    return names;
}

std::vector<Profile> readCounters(const QString& csv, const std::function<Instructions(size_t launch)>& instructionsOf)
{
    const std::vector<CountedLaunch> launches = launchesIn(csv);
    std::vector<Profile> profiles;
    std::vector<CountedLaunch> block;
    for (const CountedLaunch& launch : launches) {
        if (launch.kernel() == "gpuci_empty")
            profiles.push_back(profileOf(std::exchange(block, {}), true, instructionsOf));
        else
            block.push_back(launch);
    }
    if (!block.empty())
        profiles.push_back(profileOf(block, launches.size() < mostProfiledLaunches, instructionsOf));
    return profiles;
}

std::vector<double> readDurations(const QString& csv)
{
    std::vector<double> seconds;
    for (const CountedLaunch& launch : launchesIn(csv))
        seconds.push_back(launch.share(durationCounter, 1e9).value_or(0));
    return seconds;
}

} // namespace gpuci
