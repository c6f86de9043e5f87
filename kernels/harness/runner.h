#pragma once

#include "deadline.h"
#include "measurement.h"

namespace gpuci::harness {

/// What the harness lives in. This one is its own program, and python/ has an interpreter.
struct Runtime : Pinned {
    virtual std::vector<DeviceFacts> devices() { return listDevices(); }
    virtual pid_t startProcess() { return fork(); }
    virtual std::unique_ptr<Device> open(const Schedule& schedule) { return openDevice(schedule); }
    /// Checks and times the case, and sends its samples.
    virtual void run(Bench& bench, const Case& timed, Deadline& deadline);
    /// Whether a process that has finished may wait for the others, without getting in their way.
    virtual bool mayLinger() { return true; }
    /// Runs the schedule's one case for a tool that watches this process. Throws if it fails.
    virtual void runOnce(const Schedule& schedule);
};

Schedule loadSchedule(const std::string& path);

/// Checks and times each case in turn. Returns false if a failure left the device unusable; the
/// application then gives the remaining cases to another process.
bool runSchedule(Runtime& runtime, Bench& bench, const Schedule& schedule);

Record checkAndTime(Bench& bench, const Case& timed);
void runUnderTool(Device& device, const Case& once);

/// Tells Nsight Compute, once the device is idle, to start or stop looking.
void setProfiling(Device& device, bool on);

} // namespace gpuci::harness
