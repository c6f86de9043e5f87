#include "core/bisecting/symptom.h"

#include "core/analysis/edits.h"
#include "core/format/wording.h"

#include <cmath>

namespace gpuci::bisecting {

QString failureWords(const CaseResult& row)
{
    return joined({statusWords(row), gistOf(row.error)}, ": ");
}

QString Symptom::label() const
{
    return isFailure() || metric == "time" ? row.label() : row.label() + ": " + metric;
}

double Symptom::sign() const
{
    return std::ranges::find(row.metrics, metric, &Metric::name)->better == Better::Lower ? 1 : -1;
}

const CaseResult* Symptom::rowIn(const Run& run) const
{
    // Another commit's matrix may have more names, or fewer. And a case that failed has one row, where one that passed may have several.
    const auto ofCase = [this](const CaseResult& each) {
        return (each.benchmark == row.benchmark || each.source == row.benchmark) && each.target == row.target
            && agree(each.params, row.params);
    };
    auto found = std::ranges::find(run.results, row.id(), &CaseResult::id);
    if (found == run.results.end() && (isFailure() || std::ranges::count_if(run.results, ofCase) == 1))
        found = std::ranges::find_if(run.results, ofCase);
    return found != run.results.end() ? &*found : nullptr;
}

const Metric* Symptom::metricIn(const Run& run) const
{
    const CaseResult* own = rowIn(run);
    if (own == nullptr || own->status != Status::Pass)
        return nullptr;
    const auto found = std::ranges::find(own->metrics, metric, &Metric::name);
    return found != own->metrics.end() ? &*found : nullptr;
}

void Symptom::addAttempt(size_t commit, const Run* run)
{
    using Result = Attempt::Result;
    const CaseResult* own = run != nullptr ? rowIn(*run) : nullptr;
    const bool passed = own != nullptr && own->status == Status::Pass;
    const bool alike = own != nullptr && (own->status == row.status || (row.regressed && own->status == Status::Skipped));
    const bool otherwise = own != nullptr && own->failed() && own->status != Status::CompileError;
    const bool known =
        std::ranges::any_of(attempts, [&](const Attempt& each) { return each.commit == commit && each.result == Result::Failed; });
    attempts.push_back({commit, passed ? Result::Passed : alike || (otherwise && known) ? Result::Failed : Result::Unknown});
    if (otherwise && !alike)
        failedOtherwise.insert(commit);
    if (passed && own->check == CheckState::Unchecked)
        unchecked.insert(commit);
}

Damage Symptom::damage(const CommitSpan& span, const Run* evidence) const
{
    const CaseResult* own = evidence != nullptr ? rowIn(*evidence) : nullptr;
    if (isFailure())
        return {label(), {}, failureWords(own != nullptr && own->status != Status::Pass ? *own : row)};
    if (const Metric* measured = own != nullptr ? metricIn(*evidence) : nullptr; measured != nullptr && measured->comparison) {
        const Comparison& comparison = *measured->comparison;
        const QString cause = causeWords(comparison, editWords(Edits(*evidence).of(*own)));
        return {label(), comparison.judgedChange(), joined({comparison.tailMoved() ? "the tail moved" : "", cause}, "; ")};
    }
    const stats::Contrast fitted = slowdown().levels().between(span.from, span.to);
    const double middle = fitted.difference * sign();
    return {label(), Estimate{std::expm1(middle), std::expm1(middle - (2 * fitted.error)), std::expm1(middle + (2 * fitted.error))}};
}

} // namespace gpuci::bisecting
