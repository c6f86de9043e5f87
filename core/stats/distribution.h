#pragma once

#include "core/stats/inference.h"

#include <algorithm>
#include <cmath>

namespace gpuci::stats {

/// A closed range. A new one holds nothing.
struct Extent {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    bool empty() const { return !(low <= high); }
    double width() const { return high - low; }
    double middle() const { return low + (width() / 2); }
    bool holds(double value) const { return low <= value && value <= high; }
    void include(double value)
    {
        if (std::isfinite(value))
            *this = {std::min(low, value), std::max(high, value)};
    }
    void include(const Extent& other)
    {
        include(other.low);
        include(other.high);
    }
    /// Wider by `share` of its width at each end, and at least `least` of its middle wide. Never a single point.
    Extent padded(double share, double least = 0) const;

    bool operator==(const Extent&) const = default;
};

struct Bins {
    double start = 0;
    double width = 1;
    size_t count = 0;

    double edge(size_t i) const { return start + (width * static_cast<double>(i)); }
};

/// Samples in order of size. Once it is made, no question costs more than a few binary searches.
class Distribution {
public:
    /// Pools the groups. Values that are not finite are left out.
    explicit Distribution(std::span<const std::vector<double>> groups);

    size_t count() const { return m_sorted.size(); }
    /// Interpolated between neighbours, as NumPy and R do by default. NaN if there are no samples.
    double quantile(double share) const;
    size_t countWithin(const Extent& extent) const;
    /// Tukey's: the furthest samples within 1.5 interquartile ranges of the quartiles.
    Extent whiskers() const { return within(1.5); }
    /// All but the far outliers, and always from the 1st percentile to the 99th.
    Extent bulk() const;

    /// Bins that cover `extent`, about `most` at most. They hold whole steps of the timer, so that those draw no comb.
    Bins binsFor(const Extent& extent, size_t most) const;
    /// The share of all samples in each bin.
    std::vector<double> histogram(const Bins& bins) const;
    /// A Gaussian kernel estimate at the middle of each bin, scaled so that its peak is 1.
    std::vector<double> density(const Bins& bins) const;

private:
    Extent within(double ranges) const;
    double interquartileRange() const { return quantile(0.75) - quantile(0.25); }

    std::vector<double> m_sorted;
    double m_step = 0; ///< Of the timer, or 0 if the values show none.
};

/// The parts of a range that hold data, in order. Parts are joined unless the gaps would leave them a small share of the whole.
std::vector<Extent> clusters(std::vector<Extent> extents);

/// Half the width of the mean's 95% interval. It needs two values.
double meanMargin(Values values);

} // namespace gpuci::stats
