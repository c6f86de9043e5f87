// logistic cpu|gpu POINTS: iterates the logistic map for many rates. The CPU uses one core.

#include "logistic.h"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

double iterateOnCpu(std::vector<float>& rates)
{
    const auto started = std::chrono::steady_clock::now();
    for (float& rate : rates) {
        float x = 0.5F;
        for (unsigned i = 0; i < iterations; ++i)
            x = rate * x * (1 - x);
        rate = x;
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

int main(int argc, char** argv)
try {
    const std::string device = argc == 3 ? argv[1] : "";
    if (device != "cpu" && device != "gpu")
        throw std::runtime_error("usage: logistic cpu|gpu POINTS");
    std::vector<float> rates(std::stoul(argv[2]));
    for (size_t i = 0; i < rates.size(); ++i)
        rates[i] = 1.5F + static_cast<float>(i) / static_cast<float>(rates.size());

    std::vector<float> settled = rates;
    const double seconds = device == "gpu" ? iterateOnGpu(settled) : iterateOnCpu(settled);

    // For rates between 1 and 3 the map settles at 1 - 1/r.
    for (size_t i = 0; i < rates.size(); ++i)
        if (!(std::abs(settled[i] - (1 - 1 / rates[i])) < 1e-4F))
            throw std::runtime_error("point " + std::to_string(i) + " is wrong");
    std::printf("took %.4f ms\nPASSED\n", 1000 * seconds);
} catch (const std::exception& error) {
    std::printf("FAIL: %s\n", error.what());
    return 1;
}
