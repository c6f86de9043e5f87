#pragma once

#include "core/engine/request.h"
#include "core/plan/selection.h"

namespace gpuci {

/// A saved result as a baseline, narrowed like the candidate. It runs again if `runAgain` is set
/// and it holds its sources.
Baseline savedBaseline(const QString& name, const Run& saved, bool runAgain, const Project& candidate, const Selection& selection);

/// The project, or the bare files, as they were at a git commit.
Baseline gitBaseline(const QString& ref, const Project& candidate, const Selection& selection);

} // namespace gpuci
