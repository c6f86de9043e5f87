#pragma once

#include "core/result/result.h"

namespace gpuci {

/// Turns the row's verdicts of this kind against a baseline into `not_comparable`, for this reason.
void withhold(CaseResult& row, Verdict verdict, const QString& reason);

/// A benchmark or variant that has lost all its rows, and gained others, was not measured against anything. Its new rows do not pass.
void withholdReplacements(Run& run);

} // namespace gpuci
