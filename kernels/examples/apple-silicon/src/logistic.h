#pragma once

#include <vector>

constexpr unsigned iterations = 200;

// Each replaces every rate r with where x -> r x (1 - x) leads from 0.5, and returns the seconds that took.

double iterateOnCpu(std::vector<float>& rates);
/// Throws std::runtime_error if Metal fails.
double iterateOnGpu(std::vector<float>& rates);
