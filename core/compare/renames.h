#pragma once

#include "core/plan/lineage.h"

#include <span>

namespace gpuci {

/// For names that the project file does not give: a bare file's kernels, timed blocks, what a program prints, imported rows.
/// A baseline's row that has no namesake takes the name of the one new row that is like it, as a guess. So does a lone metric.
/// Gives the new rows that are like several, with the label of one of those.
std::map<const CaseResult*, QString> guessRenames(
    std::span<CaseResult* const> baseline, std::span<const CaseResult* const> candidate, const Lineage& lineage);

} // namespace gpuci
