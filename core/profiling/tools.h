#pragma once

#include "core/engine/round.h"

namespace gpuci {

/// Runs the prepared trials under compute-sanitizer and Nsight Compute, as the settings ask, each in a
/// process of its own. A sanitizer's finding ends its trial; a profiler's trouble does not.
void runTools(Bench& bench, const std::vector<Trial*>& trials, const Request& request);

} // namespace gpuci
