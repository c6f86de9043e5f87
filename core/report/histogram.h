#pragma once

#include "core/result/result.h"

namespace gpuci::report {

/// A metric's samples as a line of bars, below its baseline's and on the same axis. Empty for too few to draw.
QString textHistogram(const Metric& metric);

} // namespace gpuci::report
