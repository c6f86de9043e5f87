#pragma once

#include "core/summary/level_shifts.h"
#include "core/summary/row.h"

namespace gpuci {

/// A series of the history with its level shifts.
struct Trend {
    Series series;
    std::vector<LevelShift> shifts;

    Gpu gpu() const { return {series.identity.target, series.identity.device.name}; }
    /// Without samples.
    const Metric& metric() const { return series.identity.metrics.front(); }
};

/// Every series of this case in the project's history, on any GPU.
std::vector<Trend> trendsOf(History& history, const QString& project, const CaseResult& row);

} // namespace gpuci
