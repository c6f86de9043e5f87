#pragma once

#include "core/kernels/harness_case.h"

namespace gpuci {

/// Runs a prepared case under compute-sanitizer and Nsight Compute, as the settings ask, each in a
/// process of its own. A sanitizer's finding ends the case; a profiler's trouble does not.
void runTools(HarnessCase& timed, const HarnessCases& cases);

} // namespace gpuci
