#include "views/running/profiled_run.h"

#include "core/format/wording.h"
#include "remote/text.h"

namespace gpuci::views {
namespace {

/// Counters belong to one piece of machine code, launched in one way on the same inputs.
bool sameWork(const CaseResult& a, const CaseResult& b)
{
    const auto codeOf = [](const CaseResult& row) { return row.code.hash.isEmpty() ? row.code.sourceHash : row.code.hash; };
    return !codeOf(a).isEmpty() && codeOf(a) == codeOf(b) && a.launch == b.launch && identity(a.inputs) == identity(b.inputs)
        && a.cache == b.cache && a.sustained() == b.sustained();
}

bool identicalToBaseline(const CaseResult& row)
{
    return std::ranges::any_of(row.metrics, [](const Metric& metric) { return metric.comparison && metric.comparison->identical; });
}

} // namespace

ProfiledRun withProfiles(const std::shared_ptr<const Run>& shown, const std::shared_ptr<const Run>& profiled)
{
    QStringList failures;
    QStringList skips;
    std::vector<std::pair<size_t, const CaseResult*>> matches;
    for (const CaseResult& row : profiled->results) {
        if (row.status != Status::Pass) {
            (row.failed() ? failures : skips) << text(
                "{} was not profiled on {}: {}. {}", row.label(), row.target, statusWords(row), row.error.section('\n', 0, 0));
            continue;
        }
        const auto old = std::ranges::find_if(shown->results, [&](const CaseResult& each) { return each.id() == row.id(); });
        if (old == shown->results.end() || old->status != Status::Pass)
            return {ProfiledRun::Kind::Replaced, profiled,
                {text("This is a new run, because the last had no result for {} on {}.", row.label(), row.target)}};
        if (!sameWork(*old, row))
            return {ProfiledRun::Kind::Replaced, profiled,
                {text("This is a new run, because the code, launch or inputs of {} have changed since the last.", row.label())}};
        matches.emplace_back(old - shown->results.begin(), &row);
    }
    if (matches.empty())
        return {ProfiledRun::Kind::Failed, shown, failures.isEmpty() ? skips : failures};

    const auto amended = std::make_shared<Run>(*shown);
    for (const auto& [place, fresh] : matches) {
        CaseResult& row = amended->results[place];
        std::tie(row.profile, row.code.listing, row.code.language) = std::tie(fresh->profile, fresh->code.listing, fresh->code.language);
        if (!row.device.ceilings)
            row.device.ceilings = fresh->device.ceilings;
        if (!fresh->counterpart || !profiled->comparison)
            continue;
        // Beside a verdict, only that verdict's baseline may stand. One that was saved anew keeps its name.
        const bool sameBaseline = !shown->comparison
            || (shown->comparison->baseline == profiled->comparison->baseline
                && (identicalToBaseline(row) || !identicalToBaseline(*fresh) || !shown->comparison->ranAgain));
        if (sameBaseline)
            row.counterpart = fresh->counterpart;
        else
            failures << text(
                "The profile of the baseline {} is left out, because this run was compared with another. Run again to see both.",
                profiled->comparison->baseline);
    }
    failures.removeDuplicates();
    return {ProfiledRun::Kind::Amended, amended, failures};
}

} // namespace gpuci::views
