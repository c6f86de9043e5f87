#pragma once

// A bare file's cases are named after its kernels, which only the host's compiler can find.

#include "core/executor/baseline_cases.h"

namespace gpuci {

/// Once the cases of all of a job's devices are prepared: puts the file's name before a kernel's where two files have the same one,
/// and gives the baseline's kernels the names that they have now.
void settleFoundNames(const std::vector<CaseRuns*>& devices, const std::optional<Baseline>& baseline);

} // namespace gpuci
