#pragma once

#include "core/words/wording.h"

namespace gpuci {

void printResultTable(const Run& run, bool verbose);

/// The `count` cases that took longest, with all their processes.
void printSlowest(const Run& run, int count);

} // namespace gpuci
