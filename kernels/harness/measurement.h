#pragma once

#include "record.h"
#include "sampler.h"
#include "timeline.h"
#include "timer_choice.h"

#include <functional>

namespace gpuci::harness {

/// The one measuring loop, for kernels, launchers and the GPUCI macros alike:
///
///     while (measurement.next())
///         launch();
class Measurement {
public:
    /// Runs that only keep the card loaded are not timed.
    enum class Run { Timed, Untimed };

    /// `restore` queues whatever must happen before each run.
    Measurement(Bench& bench, const Case& timed, const std::string& block, std::function<void(Run)> restore);

    bool next();
    /// Drops the samples, so that next() takes them again.
    void restart();
    /// One more run after the last, which is no sample.
    double timeOnce(const std::function<void()>& launch);

    const std::vector<double>& samples() const { return m_sampler.samples(); }
    /// Throws WrongOutput if the timer saw one launched between two runs.
    void refuseLateKernels() const;
    /// The samples and the conditions they were taken in.
    Record result();

private:
    Sampler freshSampler();
    void startTiming();
    bool loading();
    void beginRun();
    void finishRun();
    void observe();

    Bench& m_bench;
    const Case& m_case;
    std::function<void(Run)> m_restore;
    bool m_hostCode; ///< It may use any stream, or wait for the device.
    TimerKind m_wantedTimer;
    TimelineRuns m_timeline;
    std::optional<TimerChoice> m_choice; ///< Once the timeline is done.
    std::optional<Pacer> m_pacer; ///< One of these two, by the regime.
    std::optional<Load> m_load;
    Sampler m_sampler;
    bool m_running = false;
    int m_batchLeft = 0;
    double m_start = now();
    double m_lastReading = now();
    std::vector<Reading> m_readings;
};

} // namespace gpuci::harness
