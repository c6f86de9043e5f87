#pragma once

#include "core/engine/round.h"

#include <random>

namespace gpuci {

/// Measures the prepared trials of one device, a batch at a time, and hands each to the outlet as
/// it is done. A baseline's trials take turns with the candidate's.
void measure(Bench& bench, const std::vector<Trial*>& trials, const Request& request);

/// For each pair of processes, whether the baseline's goes first. The order is random, but each
/// two pairs hold one of each, so that a steady drift favours neither side.
std::vector<bool> alternation(size_t pairs, std::mt19937& random);

} // namespace gpuci
