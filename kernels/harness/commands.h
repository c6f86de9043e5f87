#pragma once

// What the harness does on a GPU machine:
//
//     harness devices
//     harness build UUID SOURCE OPTIONS MODULE
//     harness measure TOGETHER SCHEDULE...
//     harness stand-by UUID COUNT, with the words for `measure` to follow on its input
//     harness once SCHEDULE

#include "runner.h"

namespace gpuci::harness {

/// Gives the exit status.
int runCommand(const std::vector<std::string>& words, Runtime& runtime);

} // namespace gpuci::harness
