#include "core/kernels/harness_executor.h"

#include "core/kernels/ceilings.h"
#include "core/kernels/samples.h"
#include "core/kernels/tools.h"
#include "kernels/harness/schedule_format.h"

namespace gpuci {
namespace {

using harness::TimerKind;

double blocksOf(const harness::Geometry& geometry)
{
    if (geometry.threads > 0)
        return static_cast<double>(geometry.threads) / (geometry.block[0] > 0 ? geometry.block[0] : 256);
    return 1.0 * geometry.grid[0] * geometry.grid[1] * geometry.grid[2];
}

} // namespace

void HarnessExecutor::start(std::span<CaseRun* const> runs)
{
    const DeviceContext& context = m_cases->context;
    QHash<QString, TimerKind> stored;
    for (const CaseResult& row : context.storedRows)
        if (row.timer == "events")
            stored[row.benchmark] = TimerKind::Events;
    for (CaseRun* run : runs) {
        HarnessCase& timed = *m_cases->started.emplace_back(&m_cases->byRun.at(run));
        runTools(timed, *m_cases);
        if (!run->isChecked())
            timed.scheduled.check.reset();
        const bool traceable =
            traitsOf(context.device.backend).usesNvcc && blocksOf(timed.scheduled.launch.geometry) <= harness::mostBlocksForCupti;
        const TimerKind best = stored.value(run->result.benchmark, traceable ? TimerKind::Cupti : TimerKind::Events);
        timed.scheduled.timer = context.settings.timer.value_or(run->planned.benchmark->timer.value_or(best));
    }
    shareTimers();
}

std::optional<std::string> HarnessExecutor::fingerprint(const CaseRun& run) const
{
    const harness::Case& scheduled = m_cases->byRun.at(&run).scheduled;
    harness::Case work;
    work.cold = scheduled.cold;
    work.launch = scheduled.launch;
    work.launch.module = run.result.code.hash.toStdString();
    work.launch.entry.clear();
    return harness::writeSchedule({{}, {}, {work}});
}

void HarnessExecutor::finish()
{
    findCeilings(*m_cases);
    m_cases->started.clear();
}

void HarnessExecutor::shareTimers()
{
    QHash<QString, TimerKind> latest;
    for (const HarnessCase* timed : m_cases->started)
        if (timed->run.active())
            latest[timed->run.result.benchmark] = std::max(latest.value(timed->run.result.benchmark), timed->scheduled.timer);
    for (HarnessCase* timed : m_cases->started)
        fallBack(*timed, latest.value(timed->run.result.benchmark));
}

HarnessCase* HarnessExecutor::activeCase(int id) const
{
    const auto found = std::ranges::find(m_cases->started, id, [](const HarnessCase* each) { return each->scheduled.id; });
    return found != m_cases->started.end() && (*found)->run.active() ? *found : nullptr;
}

QString HarnessExecutor::withOutput(const QString& message, const QString& output)
{
    const QString hint = output.contains("undefined symbol") ? "\nAdd the library that defines it to libs, or its file to sources." : "";
    return output.trimmed().isEmpty() ? message : text("{}:\n{}{}", message, output.trimmed(), hint);
}

} // namespace gpuci
