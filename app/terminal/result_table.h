#pragma once

#include "core/summary/summary.h"

namespace gpuci {

void printResultTable(const Summary& summary, bool verbose);

/// The `count` cases that took longest, with all their processes.
void printSlowest(const Run& run, int count);

} // namespace gpuci
