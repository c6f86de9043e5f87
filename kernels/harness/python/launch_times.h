#pragma once

#include "../device.h"
#include "../host.h"
#include "../robust.h"

namespace gpuci::harness {

/// What Python takes to queue a run. It has runs of its own, because tracing makes a launch several times as slow.
class LaunchTimes {
public:
    bool wantsRun() const { return m_seconds.empty() || (m_seconds.size() < mostRuns && now() - m_first < mostSeconds); }

    void begin(Device& device)
    {
        device.synchronize();
        m_begun = now();
        m_first = m_seconds.empty() ? m_begun : m_first;
    }

    void end() { m_seconds.push_back(now() - m_begun); }

    std::optional<double> seconds() const { return m_seconds.empty() ? std::nullopt : std::optional(interquartileMean(m_seconds)); }

private:
    static constexpr std::size_t mostRuns = 24;
    static constexpr double mostSeconds = 0.01;

    std::vector<double> m_seconds;
    double m_first = 0;
    double m_begun = 0;
};

} // namespace gpuci::harness
