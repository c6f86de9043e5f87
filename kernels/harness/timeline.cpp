#include "timeline.h"

#include <set>
#include <utility>

namespace gpuci::harness {

TimelineRuns::TimelineRuns(Bench& bench, const Case& timed, std::function<void()> restore)
    : m_bench(bench)
    , m_case(timed)
    , m_restore(std::move(restore))
    , m_phase(timed.timeline ? Phase::Plain : Phase::Done)
{
}

bool TimelineRuns::next()
{
    if (m_runStart)
        finishRun();
    if (m_phase == Phase::Plain && hasEnough(m_hostSeconds.size())) {
        m_tracer = m_bench.device().tracer();
        m_phase = m_tracer ? Phase::Traced : Phase::Done;
        m_phaseStart = now();
    } else if (m_phase == Phase::Traced && hasEnough(m_traces.size())) {
        m_tracer.reset();
        m_phase = Phase::Done;
    }
    if (m_phase == Phase::Done)
        return false;
    m_restore();
    if (m_case.cold)
        m_bench.flushCache();
    m_bench.device().synchronize();
    if (m_tracer)
        m_tracer->take();
    m_runStart = now();
    return true;
}

void TimelineRuns::finishRun()
{
    const double start = std::exchange(m_runStart, std::nullopt).value_or(0);
    const double returned = now();
    m_bench.device().synchronize();
    const double ended = now();
    if (m_tracer)
        m_traces.emplace(ended - start, m_tracer->take());
    else
        m_hostSeconds.push_back(returned - start);
}

/// The first of each phase is slow.
bool TimelineRuns::hasEnough(std::size_t runs) const
{
    constexpr std::size_t mostRuns = 9;
    constexpr double mostSeconds = 0.3;
    return runs >= mostRuns || (runs >= 2 && now() - m_phaseStart > mostSeconds);
}

void TimelineRuns::addTo(Record& record) const
{
    if (!m_case.timeline)
        return;
    const auto lowerMedian = [](const auto& sorted) { return *std::next(sorted.begin(), static_cast<long>((sorted.size() - 1) / 2)); };
    record.text("timeline", m_traces.empty() ? "refused" : lowerMedian(m_traces).second);
    // A bare kernel's launcher is ours.
    if (m_case.launch.kind != Launch::Kind::Kernel)
        record.number("host_seconds", lowerMedian(std::multiset(m_hostSeconds.begin(), m_hostSeconds.end())));
}

} // namespace gpuci::harness
