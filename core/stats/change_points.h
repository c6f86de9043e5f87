#pragma once

#include "core/stats/inference.h"

namespace gpuci::stats {

double median(Values values);

/// The positions at which a series moves to a new level, by binary segmentation (Scott and Knott,
/// 1974). A level needs three points, and a move must exceed `smallest` as a share of the level.
std::vector<size_t> changePoints(Values series, double smallest);

} // namespace gpuci::stats
