#pragma once

// What the window, the terminal and the reports say of a metric, and the order in which they say it.

#include "core/analysis/roofline.h"
#include "core/stats/distribution.h"

namespace gpuci {

/// All that is shown of one metric, worked out once. It points to the metric.
struct Figure {
    Figure(const CaseResult& row, const Metric& source);

    const Metric* metric;
    Samples processValues;
    size_t samples = 0;
    Estimate value;
    std::optional<double> spread; ///< The relative standard deviation between processes.
    std::optional<double> launchSeconds; ///< What the host takes to queue a run.
    std::optional<double> bandwidth; ///< Bytes a second, as the project declares them.
    std::optional<double> compute; ///< Operations a second, likewise.
    std::optional<Placement> roofline;
    std::optional<Estimate> speed; ///< As a share of the `relative_to` variant's.

    /// Sorts its samples now, if they are so many that sorting them on demand would be felt.
    void sortAhead();
    std::shared_ptr<const stats::Distribution> distribution() const;
    /// Empty without a baseline.
    std::shared_ptr<const stats::Distribution> baselineDistribution() const;
    void setRelative(const std::optional<Estimate>& relative);

private:
    std::shared_ptr<const stats::Distribution> m_sorted;
    std::shared_ptr<const stats::Distribution> m_sortedBaseline;
};

/// The metric's change, signed so that more is worse. 0 without one.
double worseningOf(const Metric* metric);

/// Sorts the worst first: failures, regressions by size, what could not be judged, gains by size, the rest, and what was skipped.
std::pair<int, double> severityOrder(const CaseResult& row, const Metric* metric);

} // namespace gpuci
