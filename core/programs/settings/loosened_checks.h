#pragma once

#include "core/plan/loosening.h"
#include "core/programs/settings/program_spec.h"

namespace gpuci {

/// Adds each way in which a program's check or metrics now pass more easily.
void addLoosenedChecks(const ProgramSpec& old, const ProgramSpec& now, Loosenings& found);

} // namespace gpuci
