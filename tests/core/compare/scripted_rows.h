#pragma once

#include "core/result/result.h"

#include <random>

namespace gpuci::testing {

/// A row that passed, with one sample in each process.
inline CaseResult scriptedRow(const QString& benchmark, const Samples& processes)
{
    CaseResult row;
    row.benchmark = benchmark;
    row.target = "h100";
    row.device.name = "NVIDIA H100";
    row.device.backend = "cuda";
    Metric& metric = row.metrics.emplace_back();
    for (const double value : processes)
        metric.processes.push_back({value});
    return row;
}

/// Five processes that agree to 0.1%.
inline Samples steady(double level)
{
    return {level, level * 1.001, level * 0.999, level * 0.9995, level * 1.0005};
}

class Noise {
public:
    explicit Noise(unsigned seed)
        : random(seed)
    {
    }

    Samples around(double level, double spread, size_t count = 5)
    {
        std::normal_distribution<double> normal;
        Samples values(count);
        std::ranges::generate(values, [&] { return level * (1 + (spread * normal(random))); });
        return values;
    }

    std::mt19937 random;
};

} // namespace gpuci::testing
