#pragma once

#include "known_answer.h"
#include "power.h"

namespace gpuci::harness {

/// A timer, and how its readings compare with the others'.
struct CalibratedTimer {
    TimerKind kind = TimerKind::Wall;
    std::unique_ptr<Timer> timer;
    double offset = 0; ///< Taken off each reading, so that all timers share one scale.
    double floor = 0; ///< What it then reads for a kernel that does nothing.
};

/// An open device, with what all the measurements of one process share.
class Bench {
public:
    explicit Bench(std::unique_ptr<Device> device);

    Device& device() { return *m_device; }
    const Telemetry& telemetry() const { return m_telemetry; }
    PowerController& powerController() { return m_powerController; }
    std::optional<KnownAnswer>& knownAnswer() { return m_knownAnswer; }

    /// The wanted timer, or else the next that works on this device. Only one may exist at a time.
    CalibratedTimer timer(TimerKind wanted, bool gated);
    void flushCache();
    /// How much longer the device must work before it can be trusted to be at full speed.
    double wakeSeconds();

    int ownProcesses = 1; ///< How many of the processes on the card are ours.

private:
    std::unique_ptr<Timer> makeTimer(TimerKind kind, bool gated);
    /// NaN if it does not work.
    double floorOf(TimerKind kind);

    std::unique_ptr<Device> m_device;
    Telemetry m_telemetry;
    PowerController m_powerController;
    std::unique_ptr<Memory> m_zeros;
    std::optional<KnownAnswer> m_knownAnswer;
    std::map<TimerKind, double> m_floors;
    std::optional<double> m_firstWork;
};

} // namespace gpuci::harness
