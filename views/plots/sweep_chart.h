#pragma once

#include "core/summary/sweep.h"
#include "views/plots/chart.h"

namespace gpuci::views {

struct SweepOptions {
    /// What gets a line of its own. Whatever does not is held at the anchor's value.
    enum class Lines { Gpus, Variants, All };

    const Dimension* across = nullptr;
    const Dimension* up = nullptr; ///< Set for a heat map.
    SweepQuantity quantity = SweepQuantity::Value;
    Lines lines = Lines::All;
    bool logX = false;
    bool logY = false;
};

/// Whether the values are all above zero and lie so far apart that a linear axis would crowd them.
bool wantsLogAxis(const Dimension& dimension);
bool wantsLogAxis(const Sweep& sweep, SweepQuantity quantity);

/// `anchor` is one of the sweep's entries, and has a figure.
Chart sweepChart(const Sweep& sweep, const Entry& anchor, const SweepOptions& options, const Look& look);

} // namespace gpuci::views
