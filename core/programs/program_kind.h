#pragma once

#include "core/project/kind.h"

namespace gpuci {

/// Commands that print their own figures, or are timed by the clock.
const BenchmarkKind& programKind();

} // namespace gpuci
