#pragma once

#include "measurement.h"

namespace gpuci::harness {

Schedule loadSchedule(const std::string& path);

/// Checks and times each case in turn. Returns false if a failure left the device unusable; the
/// application then gives the remaining cases to another process.
bool runSchedule(Bench& bench, const Schedule& schedule);

/// Runs each schedule in a fresh process, one after another. Up to `together` of them open the
/// device at once and close it at once, which is most of a process's time; none does either
/// while another measures.
void runInProcesses(const std::vector<std::string>& schedules, std::size_t together);

} // namespace gpuci::harness
