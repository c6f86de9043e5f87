#pragma once

#include "core/project/kind.h"

namespace gpuci {

/// Kernels, calls and timed blocks: whatever our harness times. It claims any variant, so it comes last.
const BenchmarkKind& kernelKind();

} // namespace gpuci
