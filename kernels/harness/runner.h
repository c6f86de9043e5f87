#pragma once

#include "measurement.h"

namespace gpuci::harness {

Schedule loadSchedule(const std::string& path);

/// Checks and times each case in turn. Returns false if a failure left the device unusable; the
/// application then gives the remaining cases to another process.
bool runSchedule(Bench& bench, const Schedule& schedule);

/// Runs the schedule's one case for a tool that watches this process. Throws if it fails.
void runUnderTool(const Schedule& schedule);

/// Tells Nsight Compute, once the device is idle, to start or stop looking.
void setProfiling(Device& device, bool on);

} // namespace gpuci::harness
