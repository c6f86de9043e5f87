#pragma once

#include "core/kernels/harness_case.h"

namespace gpuci {

/// Builds the cases and binds their arguments, and adds each to `cases`. A bare file's case becomes one for each of its kernels.
void prepareCases(CaseRuns& runs, HarnessCases& cases);

} // namespace gpuci
