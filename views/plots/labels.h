#pragma once

#include "views/plots/marks.h"

namespace gpuci::views {

/// Each of the chart's labels for which there is room.
void drawLabels(QPainter& painter, const Chart& chart, const Frame& frame, const QPalette& palette);

} // namespace gpuci::views
