#pragma once

#include "core/result/result.h"

namespace gpuci {

/// Processes must differ by this share of their mean to count as two modes, or as drift.
inline constexpr double modeGap = 0.02;

/// Whether more than a tenth of the runs gave a negative, zero or non-finite time.
bool tooManyInvalid(const CaseResult& row);

/// Each reason to distrust the row's figure, as a sentence.
QStringList qualityWarnings(const CaseResult& row);

} // namespace gpuci
