#include "core/engine/trial.h"

#include "core/engine/survey.h"

namespace gpuci {

void Trial::end(Status status, const QString& error)
{
    const bool unexpected = status == Status::Skipped && mustRun && !error.isEmpty();
    result.status = unexpected ? Status::RuntimeError : status;
    result.error = unexpected ? "it has must_run, but was skipped: " + error : error;
    rows.clear();
}

void Trial::spend(const QElapsedTimer& since)
{
    result.elapsedSeconds = result.elapsedSeconds.value_or(0) + (static_cast<double>(since.nsecsElapsed()) / 1e9);
}

Trial makeTrial(const Side& side, PlannedCase planned, const Station& station, const Settings& settings, const QString& target)
{
    const Variant& variant = *planned.variant;
    const bool command = variant.kind == Variant::Kind::Command;
    Trial trial;
    trial.side = &side;
    trial.timeout = settings.timeout.value_or(variant.timeout.value_or(side.project.timeout));
    trial.runner = command ? Trial::Runner::Command : Trial::Runner::Harness;
    trial.entry = command ? variant.entry : substituteInName(variant.entry, planned.scope);
    trial.scheduled.cold = variant.cold;
    trial.scheduled.timeout = trial.timeout;
    harness::Limits& limits = trial.scheduled.limits;
    limits = {side.project.leastRuns, side.project.leastWarmup, settings.runs, settings.warmup,
        variant.maxTime.value_or(std::min(limits.maxSeconds, trial.timeout / 3))};

    CaseResult& result = trial.result;
    result.benchmark = planned.benchmark->rowName();
    result.params = planned.shown;
    result.target = target;
    result.device = station.device;
    result.source = variant.source;
    result.cache = command ? "" : variant.cold ? "cold" : "warm";
    result.yardstick = planned.benchmark->relativeTo;
    result.threshold = variant.threshold ? variant.threshold : side.project.threshold;
    result.failureAllowed = variant.allowFailure;
    for (const Expression& requirement : variant.requirements)
        if (requirement.evaluate(planned.scope) == 0)
            trial.end(Status::Skipped, "it requires " + requirement.text);
    if (command && settings.compileFor)
        trial.end(Status::Skipped, "a program has nothing to compile");
    trial.mustRun = variant.mustRun && trial.alive() && !settings.compileFor;
    trial.planned = std::move(planned);
    return trial;
}

void keepFirstCases(std::vector<Trial>& trials, const Side& candidate)
{
    std::map<const Variant*, const Trial*> firsts;
    for (const Trial& trial : trials) {
        if (trial.side != &candidate)
            continue;
        const Trial*& first = firsts[trial.planned.variant];
        if (first == nullptr || (trial.alive() && !first->alive()))
            first = &trial;
    }
    QSet<QString> kept;
    for (const auto& [variant, first] : firsts)
        kept << first->result.caseKey();
    std::erase_if(trials, [&](const Trial& trial) { return !kept.contains(trial.result.caseKey()); });
}

} // namespace gpuci
