#pragma once

#include "bench.h"
#include "record.h"

#include <functional>

namespace gpuci::harness {

/// The runs behind a timeline, if the case wants one. No gate holds them back, so the device waits for the host as it would in use.
class TimelineRuns {
public:
    TimelineRuns(Bench& bench, const Case& timed, std::function<void()> restore);

    bool next();
    void addTo(Record& record) const;

private:
    enum class Phase { Plain, Traced, Done };

    void finishRun();
    bool hasEnough(std::size_t runs) const;

    Bench& m_bench;
    const Case& m_case;
    std::function<void()> m_restore;
    Phase m_phase;
    double m_phaseStart = now();
    std::optional<double> m_runStart;
    std::vector<double> m_hostSeconds; ///< Of the plain runs, because tracing slows launches down.
    std::unique_ptr<Tracer> m_tracer;
    std::multimap<double, std::string> m_traces; ///< By the run's length.
};

} // namespace gpuci::harness
