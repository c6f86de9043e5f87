#pragma once

#include "views/plots/chart.h"

namespace gpuci::views {

/// Every sample in the order it was taken, process by process, over the clock that each process saw.
Chart samplesChart(const Entry& entry, bool outliers, const Look& look);

} // namespace gpuci::views
