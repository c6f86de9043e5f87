#pragma once

#include "core/plan/plan.h"

#include <span>

namespace gpuci {

/// A baseline's variant, at a point of the candidate's matrix.
struct AddedCase {
    PlannedCase planned; ///< Under the candidate's parameters.
    Parameters own; ///< The same point, as the baseline would show it.
    QStringList newNames; ///< Parameters that the baseline's matrix lacks.
    QStringList newWords = {}; ///< NAME=VALUE, for each value that is no number and that the baseline never had.
};

/// `own` are the cases of the baseline's variant. Absent if a value that it needs does not follow from `wanted`.
std::optional<AddedCase> addedCase(const PlannedCase& wanted, std::span<const PlannedCase* const> own);

} // namespace gpuci
