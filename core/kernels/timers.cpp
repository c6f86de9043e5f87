#include "core/kernels/timers.h"

namespace gpuci {
namespace {

using harness::TimerKind;

struct TimerName {
    TimerKind kind;
    const char* timer;
    const char* mode;
};

constexpr std::array<TimerName, 6> timerNames{
    {{TimerKind::Serial, "cupti", "serial"}, {TimerKind::Concurrent, "cupti", ""}, {TimerKind::AlignedEvents, "events", "aligned"},
        {TimerKind::Events, "events", ""}, {TimerKind::Wall, "wall", ""}, {TimerKind::Reported, "reported", ""}}};

QMultiHash<CaseId, harness::Fallback> storedTimers(const DeviceContext& context)
{
    QMultiHash<CaseId, harness::Fallback> timers;
    for (const CaseResult& row : context.storedRows) {
        const auto* const name =
            std::ranges::find_if(timerNames, [&](const TimerName& each) { return row.timer == each.timer && row.timerMode == each.mode; });
        if (name == timerNames.end() || name->kind >= TimerKind::Wall || row.device.name != context.device.device.name)
            continue;
        timers.insert(row.caseId(), {{}, name->kind});
        if (const QString* block = findParameter(row.params, "block")) {
            Parameters params = row.params;
            std::erase_if(params, [](const Parameter& each) { return each.name == "block"; });
            timers.insert({row.benchmark, params, row.device.backend}, {block->toStdString(), name->kind});
        }
    }
    return timers;
}

void adoptTimers(HarnessCase& timed, const harness::Case& other)
{
    if (other.timer > timed.scheduled.timer) {
        timed.scheduled.timer = other.timer;
        timed.run.restart();
    }
    for (const harness::Fallback& each : other.fallbacks)
        fallBack(timed, QString::fromStdString(each.block), each.timer);
}

} // namespace

void chooseTimers(std::span<HarnessCase* const> cases, const DeviceContext& context)
{
    const QMultiHash<CaseId, harness::Fallback> stored = storedTimers(context);
    for (HarnessCase* timed : cases) {
        const CaseRun& run = timed->run;
        const std::optional<TimerKind> chosen = context.settings.timer ? context.settings.timer : run.planned.benchmark->timer;
        // CUPTI does not see the kernels that a kernel launches, and would slow the untimed launches of a sustained load.
        const bool traceable = !timed->launchesFromDevice && timed->scheduled.regime == harness::Regime::Burst;
        const TimerKind best = !traitsNamed(context.device.device.apiName()).usesNvcc ? TimerKind::Events
            : traceable                                                               ? TimerKind::Serial
                                                                                      : TimerKind::AlignedEvents;
        timed->scheduled.timer = std::max(chosen.value_or(best), best);
        if (!chosen)
            for (const harness::Fallback& each : stored.values(run.result.caseId()))
                timed->scheduled.fallbacks.push_back(each);
    }
}

void fallBack(HarnessCase& timed, const QString& block, TimerKind timer)
{
    if (timer > timed.scheduled.timerFor(block.toStdString())) {
        timed.scheduled.fallbacks.push_back({block.toStdString(), timer});
        timed.run.restart();
    }
}

void shareTimers(HarnessCases& cases)
{
    for (HarnessCase* candidate : cases.started) {
        const auto baseline = cases.byRun.find(candidate->run.baseline);
        if (baseline == cases.byRun.end() || !candidate->run.active() || !baseline->second.run.active())
            continue;
        adoptTimers(*candidate, baseline->second.scheduled);
        adoptTimers(baseline->second, candidate->scheduled);
    }
}

void recordTimer(CaseResult& row, TimerKind timer)
{
    const TimerName& name = *std::ranges::find(timerNames, timer, &TimerName::kind);
    row.timer = name.timer;
    row.timerMode = name.mode;
}

} // namespace gpuci
