#include "core/compare/matching.h"

#include "core/import/import.h"
#include "core/stats/inference.h"
#include "remote/text.h"

#include <QHash>
#include <QSet>

namespace gpuci {
namespace {

bool differ(const QString& before, const QString& after)
{
    return !before.isEmpty() && !after.isEmpty() && before != after;
}

QString shown(const std::optional<double>& value, const QString& unit = {})
{
    return value ? numberText(std::round(*value)) + unit : QString();
}

std::optional<double> meanClock(const CaseResult& row)
{
    Samples clocks;
    for (const Conditions& conditions : row.conditions)
        if (conditions.clockMhz)
            clocks.push_back(*conditions.clockMhz);
    return clocks.empty() ? std::nullopt : std::optional(stats::mean(clocks));
}

std::vector<std::pair<const char*, QString>> causesIn(const CaseResult& row)
{
    const Code& code = row.code;
    const Device& device = row.device;
    // A CI runner's name changes with every job, so it counts only where nothing else tells one machine from another.
    const QString host = device.backend == "google-benchmark" ? device.machine : QString();
    return {{"code", code.hash}, {"source", code.sourceHash}, {"flags", code.hash.isEmpty() || !code.flags.isEmpty() ? code.flags : "none"},
        {"architecture", code.arch}, {"registers", shown(code.registers)}, {"spills", shown(code.spillBytes, " B")},
        {"shared memory", shown(code.sharedBytes, " B")},
        {"occupancy", shown(code.occupancy ? std::optional(100 * *code.occupancy) : std::nullopt, "%")}, {"launch", row.launch},
        {"autotuned", row.autotuned}, {"device", device.name}, {"card", device.uuid}, {"host", host},
        {"multiprocessors", shown(device.multiprocessors)},
        {"memory", shown(device.memoryBytes ? std::optional(*device.memoryBytes / (1 << 30)) : std::nullopt, " GiB")},
        {"power limit", shown(device.powerLimitWatts, " W")}, {"clock", shown(meanClock(row), " MHz")}, {"driver", device.driver},
        {"compiler", device.compiler}};
}

/// A program that fails gives one row, in place of all that its output would have given.
class FailedPrograms {
public:
    explicit FailedPrograms(const std::vector<CaseResult>& rows)
    {
        for (const CaseResult& row : rows)
            if (row.failed() && row.isProgram())
                m_rows[row.benchmark].push_back(&row);
    }

    const CaseResult* standingFor(const CaseResult& row) const
    {
        const auto shared = [&](const Parameter& parameter) { return findParameter(row.params, parameter.name) != nullptr; };
        for (const CaseResult* failed : m_rows.value(row.benchmark))
            if (failed->device.name == row.device.name && std::ranges::all_of(failed->params, shared) && agree(failed->params, row.params))
                return failed;
        return nullptr;
    }

private:
    QHash<QString, std::vector<const CaseResult*>> m_rows;
};

} // namespace

Matching match(const std::vector<CaseResult>& baseline, const std::vector<CaseResult>& rows)
{
    QHash<CaseId, std::vector<const CaseResult*>> byCase;
    QHash<QString, const CaseResult*> brokenFiles; // a bare file that does not build has no kernel names
    for (const CaseResult& row : baseline) {
        if (row.failed() && row.benchmark == row.source)
            brokenFiles[row.source] = &row;
        else
            byCase[row.caseId()].push_back(&row);
    }
    QSet<RowId> casesByModel;
    for (const CaseResult& row : rows)
        casesByModel << row.idOnModel();

    const FailedPrograms failedBefore(baseline);
    const FailedPrograms failedNow(rows);
    Matching matching;
    for (const CaseResult& row : rows) {
        const auto likeness = [&](const CaseResult* other) {
            const bool sameModel = other->device.name == row.device.name;
            const bool usable = other->status != Status::Skipped && (sameModel || !casesByModel.contains(other->idOnModel()));
            return std::tuple(
                usable, sameModel, !row.device.uuid.isEmpty() && other->device.uuid == row.device.uuid, other->target == row.target);
        };
        const std::vector<const CaseResult*> candidates = byCase.value(row.caseId());
        const auto best = std::ranges::max_element(candidates, {}, likeness);
        matching.counterparts.push_back(best != candidates.end() && std::get<0>(likeness(*best)) ? *best : brokenFiles.value(row.source));
        if (matching.counterparts.back() == nullptr)
            matching.counterparts.back() = failedBefore.standingFor(row);
    }
    for (const CaseResult* row : matching.counterparts)
        if (row != nullptr)
            casesByModel << row->idOnModel();
    for (const CaseResult& row : baseline) {
        if (!casesByModel.contains(row.idOnModel()) && !row.failed() && row.error.isEmpty() && failedNow.standingFor(row) == nullptr) {
            casesByModel << row.idOnModel();
            matching.removed.push_back(&row);
        }
    }
    return matching;
}

/// An argument that was only renamed, or only added, leaves the problem as it was.
QString changedInput(const Parameters& before, const Parameters& after)
{
    QStringList gone;
    QStringList come;
    for (const auto& [name, value] : before) {
        const QString* now = findParameter(after, name);
        if (now != nullptr && canonical(*now) != canonical(value))
            return text("the input {} changed from {} to {}", name, value, *now);
        if (now == nullptr)
            gone << value;
    }
    for (const auto& [name, value] : after)
        if (findParameter(before, name) == nullptr && !gone.removeOne(value))
            come << value;
    return gone.isEmpty() || come.isEmpty() ? QString() : text("the inputs changed from {} to {}", gone.join(", "), come.join(", "));
}

QString whyNotComparable(const CaseResult& before, const CaseResult& after)
{
    if (before.status != Status::Pass)
        return text("the baseline {} ({}): {}", after.builtOnly() ? "did not build" : "gave no time", nameOf(before.status),
            before.error.section('\n', 0, 4));
    if (before.device.name != after.device.name)
        return text("the baseline ran on {}, and this on {}", before.device.name, after.device.name);
    if (const QString hosts = unlikeHosts(before.device, after.device); !hosts.isEmpty())
        return text(
            "the baseline and this come from two hosts, {}. If only the GPU counts and it is the same, import both with --device NAME.",
            hosts);
    if (differ(shown(before.device.multiprocessors), shown(after.device.multiprocessors)))
        return text(
            "the device had {} multiprocessors, and now has {}", shown(before.device.multiprocessors), shown(after.device.multiprocessors));
    if (differ(before.cache, after.cache))
        return text("the cache was {}, and now is {}", before.cache, after.cache);
    if (before.sustained() != after.sustained())
        return text(
            "the regime was {}, and now is {}", before.sustained() ? "sustained" : "burst", after.sustained() ? "sustained" : "burst");
    if (differ(before.timerWithMode(), after.timerWithMode()))
        return text("the timer was {}, and now is {}", before.timerWithMode(), after.timerWithMode());
    return changedInput(before.inputs, after.inputs);
}

std::vector<Difference> differences(const CaseResult& before, const CaseResult& after)
{
    const auto old = causesIn(before);
    const auto now = causesIn(after);
    std::vector<Difference> found;
    for (size_t i = 0; i < old.size(); ++i)
        if (differ(old[i].second, now[i].second))
            found.push_back({old[i].first, old[i].second, now[i].second});
    return found;
}

std::vector<Difference> differencesFromCounterpart(const CaseResult& row)
{
    CaseResult before;
    before.code = row.counterpart->code;
    before.launch = row.counterpart->launch;
    return differences(before, row);
}

} // namespace gpuci
