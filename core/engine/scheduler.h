#pragma once

#include "core/compare/judge.h"
#include "core/executor/executor.h"

#include <random>

namespace gpuci {

struct SchedulePolicy {
    const Settings& settings;
    Judging judging;
    size_t reportRows = 1; ///< About how many the whole report will have.
};

/// Has their executors measure the prepared cases of one device, a batch at a time, and gives each to the observer when it is done.
/// A baseline's processes alternate with the candidate's, and an undecided case gets more of both.
void measureCases(std::span<CaseRun* const> runs, const SchedulePolicy& policy, CaseObserver& observer);

/// For each pair of processes, whether the baseline's goes first. The order is random, but each
/// two pairs hold one of each, so that a steady drift favours neither side.
std::vector<bool> alternation(size_t pairs, std::mt19937& random);

} // namespace gpuci
