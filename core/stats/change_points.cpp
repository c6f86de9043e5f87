#include "core/stats/change_points.h"

#include <algorithm>
#include <cmath>

namespace gpuci::stats {
namespace {

constexpr size_t shortestLevel = 3;

/// From the steps between neighbours, which level shifts hardly touch.
double noiseOf(Values series)
{
    constexpr double medianStep = 0.954; // of two normal values, in standard deviations
    std::vector<double> steps;
    for (size_t i = 1; i < series.size(); ++i)
        steps.push_back(std::abs(series[i] - series[i - 1]));
    return median(steps) / medianStep;
}

/// Running sums of the series, with each point replaced by the median of it and its neighbours,
/// so that one wild run makes no level.
std::vector<double> smoothedSums(Values series)
{
    std::vector<double> sums{0};
    for (size_t i = 0; i < series.size(); ++i) {
        const size_t middle = std::clamp<size_t>(i, 1, series.size() - 2);
        const auto [low, high] = std::minmax(series[middle - 1], series[middle + 1]);
        sums.push_back(sums.back() + std::clamp(series[middle], low, high));
    }
    return sums;
}

} // namespace

double median(Values values)
{
    if (values.empty())
        return std::nan("");
    std::vector<double> copy(values.begin(), values.end());
    const auto middle = copy.begin() + (std::ssize(copy) / 2);
    std::ranges::nth_element(copy, middle);
    return copy.size() % 2 == 1 ? *middle : (*middle + *std::max_element(copy.begin(), middle)) / 2;
}

std::vector<size_t> changePoints(Values series, double smallest)
{
    std::vector<size_t> points;
    if (series.size() < 2 * shortestLevel)
        return points;
    const std::vector<double> sums = smoothedSums(series);
    // Schwarz's penalty, raised for short series, whose noise is itself uncertain.
    const auto length = static_cast<double>(series.size());
    const double penalty = (3 * std::log(length) + (200 / length)) * std::pow(noiseOf(series), 2);

    for (std::vector<std::pair<size_t, size_t>> open{{0, series.size()}}; !open.empty();) {
        const auto [first, last] = open.back();
        open.pop_back();
        size_t best = 0;
        double bestGain = penalty;
        for (size_t split = first + shortestLevel; split + shortestLevel <= last; ++split) {
            const auto left = static_cast<double>(split - first);
            const auto right = static_cast<double>(last - split);
            const double before = (sums[split] - sums[first]) / left;
            const double step = ((sums[last] - sums[split]) / right) - before;
            if (const double gain = step * step * left * right / (left + right);
                gain > bestGain && std::abs(step) > 1e-9 * std::abs(before)) {
                bestGain = gain;
                best = split;
            }
        }
        if (best > 0) {
            points.push_back(best);
            open.insert(open.end(), {{first, best}, {best, last}});
        }
    }

    std::ranges::sort(points);
    std::vector<size_t> large;
    for (size_t i = 0; i < points.size(); ++i) {
        const size_t first = i > 0 ? points[i - 1] : 0;
        const size_t last = i + 1 < points.size() ? points[i + 1] : series.size();
        const double before = median(series.subspan(first, points[i] - first));
        if (std::abs(median(series.subspan(points[i], last - points[i])) - before) > smallest * std::abs(before))
            large.push_back(points[i]);
    }
    return large;
}

} // namespace gpuci::stats
