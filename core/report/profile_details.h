#pragma once

// The tables beneath a profile's counters.

#include "core/analysis/profile_sheet.h"
#include "core/report/table.h"

namespace gpuci::report {

/// The hot lines and the timeline of each of the sheet's rows that has them.
std::vector<Table> detailTables(const ProfileSheet& sheet);

/// For each case that was profiled on several GPUs, the lines whose shares differ most.
std::vector<Table> linesAcrossGpus(const Run& run);

} // namespace gpuci::report
