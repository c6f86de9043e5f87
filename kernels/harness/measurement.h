#pragma once

#include "record.h"
#include "sampler.h"
#include "telemetry.h"

#include <functional>

namespace gpuci::harness {

/// An open device, with what all the measurements of one process share.
class Bench {
public:
    explicit Bench(std::unique_ptr<Device> device);

    Device& device() { return *m_device; }
    const Telemetry& telemetry() const { return m_telemetry; }

    /// The wanted timer, or else the next that this device has.
    std::pair<TimerKind, std::unique_ptr<Timer>> timer(TimerKind wanted);
    /// What `timer` reads for a kernel that does nothing.
    double floor(TimerKind kind, Timer& timer);
    void flushCache();
    /// How much longer the device must work before it can be trusted to be at full speed.
    double wakeSeconds();

    int ownProcesses = 1; ///< How many of the processes on the card are ours.

private:
    std::unique_ptr<Device> m_device;
    Telemetry m_telemetry;
    std::unique_ptr<Memory> m_zeros;
    std::map<TimerKind, double> m_floors;
    std::optional<double> m_firstWork;
};

/// The one measuring loop, for kernels, launchers and the GPUCI macros alike:
///
///     while (measurement.next())
///         launch();
class Measurement {
public:
    /// `restore` queues whatever must happen, untimed, before each run.
    Measurement(Bench& bench, const Case& timed, std::function<void()> restore);

    bool next();
    /// The samples and the conditions they were taken in.
    Record result();

private:
    void startWith(TimerKind kind);
    void useTimer(TimerKind kind);
    void chooseTimer(double seconds);
    void beginRun();
    void finishRun();
    void observe();

    Bench& m_bench;
    const Case& m_case;
    std::function<void()> m_restore;
    bool m_anyStream; ///< The work is host code, which may use any stream or wait for the device.
    TimerKind m_kind;
    std::unique_ptr<Timer> m_timer;
    double m_floor = 0;
    Sampler m_sampler;
    std::map<TimerKind, std::vector<double>> m_trials;
    bool m_onTrial = false;
    bool m_running = false;
    int m_batchLeft = 0;
    double m_start = 0;
    double m_lastReading = 0;
    std::vector<Reading> m_readings;
};

} // namespace gpuci::harness
