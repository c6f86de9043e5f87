#pragma once

#include "views/plots/chart.h"

class QFontMetricsF;

namespace gpuci::views {

/// Labelled ticks for the part of an axis that is in view, over `pixels`. No two labels touch.
std::vector<Tick> ticksFor(const Axis& axis, const Extent& view, Qt::Orientation orientation, double pixels, const QFontMetricsF& metrics);

} // namespace gpuci::views
