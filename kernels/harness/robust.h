#pragma once

// The summary of one process's samples, shared by the harness and the application.

#include <algorithm>
#include <cmath>
#include <vector>

namespace gpuci {

inline std::vector<double> withoutNan(std::vector<double> values)
{
    values.erase(std::remove_if(values.begin(), values.end(), [](double value) { return std::isnan(value); }), values.end());
    return values;
}

/// The mean of the middle half. Unlike a median it does not stick to the timer's 32 ns steps.
/// Values that straddle a quartile count in part. NaN if there are none.
inline double interquartileMean(std::vector<double> values)
{
    if (values.empty())
        return std::nan("");
    std::sort(values.begin(), values.end());
    const auto count = static_cast<double>(values.size());
    const double middle = values[values.size() / 2];
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto rank = static_cast<double>(i);
        const double weight = std::min(rank + 1, 0.75 * count) - std::max(rank, 0.25 * count);
        if (weight > 0)
            sum += weight * (values[i] - middle);
    }
    return middle + (sum / (0.5 * count));
}

/// The standard error of that mean, from the winsorised variance (Tukey and McLaughlin, 1963).
inline double interquartileError(std::vector<double> values)
{
    const std::size_t count = values.size();
    if (count < 2)
        return HUGE_VAL;
    std::sort(values.begin(), values.end());
    const double low = values[count / 4];
    const double high = values[count - 1 - (count / 4)];
    const auto n = static_cast<double>(count);
    double mean = 0;
    for (double& value : values) {
        value = std::clamp(value, low, high);
        mean += value / n;
    }
    double squares = 0;
    for (const double value : values)
        squares += (value - mean) * (value - mean);
    return std::sqrt(squares / (n - 1) / n) / 0.5;
}

} // namespace gpuci
