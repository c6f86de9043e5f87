#include "closures.h"

#include "../array.h"

#include <utility>

namespace gpuci::harness {

Closures::Closures(Bench& bench, Case timed, Deadline* deadline)
    : m_bench(bench)
    , m_case(std::move(timed))
    , m_deadline(deadline)
{
}

void Closures::begin(const std::string& name)
{
    if (m_deadline != nullptr)
        m_deadline->renew();
    m_name = name;
    m_current = m_case;
    if (name.empty()) {
        m_current.regime = Regime::Burst;
        m_current.limits = {};
        m_current.limits.maxSeconds = 0.7;
    }
    m_launches = {};
}

bool Closures::next()
{
    if (std::exchange(m_launching, false))
        m_launches.end();
    if (m_case.underTool)
        return nextWatchedRun();
    if (!m_measurement && !m_name.empty() && m_bench.device().facts().gpu && m_launches.wantsRun()) {
        m_launches.begin(m_bench.device());
        return m_launching = true;
    }
    if (!m_measurement)
        m_measurement.emplace(m_bench, m_current, m_name, [](Measurement::Run) { });
    if (m_measurement->next())
        return true;
    if (!m_measurement->samples().empty() || m_current.timer == TimerKind::Wall)
        return false;
    // Scripts time the CPU's way of doing it too.
    m_current.timer = TimerKind::Wall;
    m_measurement.emplace(m_bench, m_current, m_name, [](Measurement::Run) { });
    return m_measurement->next();
}

/// As for a timed block: it runs once more, and an empty kernel shows a profiler where it ends.
bool Closures::nextWatchedRun()
{
    m_watching = !m_watching && !m_name.empty();
    if (!m_watching && !m_name.empty()) {
        m_bench.device().synchronize();
        runSupport(m_bench.device(), "gpuci_empty", 1, {Value::of(0)});
    }
    setProfiling(m_bench.device(), m_watching);
    return m_watching;
}

std::vector<double> Closures::end(const std::string& notes)
{
    if (!m_measurement)
        return {1e-3};
    if (!m_name.empty()) {
        m_measurement->refuseLateKernels();
        m_measurement->result().text("timed_block", m_name).number("launch_seconds", m_launches.seconds()).text("python", notes).send();
    }
    std::vector<double> samples = m_measurement->samples();
    m_measurement.reset();
    return samples;
}

void Closures::abandon()
{
    m_measurement.reset();
    m_watching = m_launching = false;
}

} // namespace gpuci::harness
