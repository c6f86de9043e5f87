#pragma once

#include "views/plots/chart.h"

namespace gpuci::views {

struct DistributionOptions {
    enum class Form { Histogram, Box, Violin, Cumulative };
    enum class Scale { SkipGaps, Linear, Logarithmic };

    Form form = Form::Histogram;
    Scale scale = Scale::SkipGaps;
    bool baseline = true;
    bool processes = false;
};

/// The samples of `entries`, which must all have a figure in the same unit. The percentiles of `focus` are named.
Chart distributionChart(const std::vector<Entry>& entries, const Entry& focus, const DistributionOptions& options, const Look& look);

} // namespace gpuci::views
