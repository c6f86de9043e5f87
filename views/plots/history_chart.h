#pragma once

#include "core/summary/trends.h"
#include "views/plots/chart.h"

namespace gpuci::views {

/// A line for each of `trends`, which share a unit, with its level shifts. Points have their run's id as their target.
/// Those of the `marked` runs are ringed. Among several lines, only the shifts of `focus` are named.
Chart historyChart(
    const std::vector<const Trend*>& trends, const QString& title, const Gpu& focus, const QStringList& marked, const Look& look);

} // namespace gpuci::views
