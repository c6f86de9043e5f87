#pragma once

#include "views/plots/chart.h"

namespace gpuci::views {

/// A lane for each of the host's threads and the device's streams, with the gaps in which the whole device idles.
Chart timelineChart(const Row& row, const Look& look);

} // namespace gpuci::views
