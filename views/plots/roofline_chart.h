#pragma once

#include "core/analysis/roofline.h"
#include "views/plots/chart.h"

namespace gpuci::views {

struct PlacedRow {
    const Row* row = nullptr;
    Placement placement;

    /// Its name, its rates and its share of the limit, a line each.
    QString words() const;
};

/// Those of the rows that stand under a ceiling.
std::vector<PlacedRow> placeRows(std::span<const Row> rows);

/// Each GPU's roofs, over the rows that have an intensity. `selected`, which may be null, is ringed, and its GPU's roofs are named.
Chart rooflineChart(std::span<const PlacedRow> rows, const Row* selected, const Look& look);

} // namespace gpuci::views
