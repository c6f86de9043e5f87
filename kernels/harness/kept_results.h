#pragma once

#include "bench.h"
#include "workload.h"

namespace gpuci::harness {

/// Throws WrongOutput if host code that has been timed keeps its results between calls. A reference shows that on new random inputs;
/// this is for a case that lacks one, and for inputs that never change. It spoils the workload.
void refuseKeptResults(Bench& bench, const Case& timed, std::optional<Workload>& workload);

} // namespace gpuci::harness
