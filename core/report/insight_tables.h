#pragma once

// What the reports say of why a kernel is as fast as it is.

#include "core/analysis/profile_sheet.h"
#include "core/report/tables.h"

namespace gpuci::report {

/// Each finding that has a place on its device's roofline.
Table rooflineTable(const Findings& findings);
/// The ceilings of the devices in that table.
Table ceilingTable(const Findings& findings);

Table profileTable(const ProfileSheet& sheet);
/// What stands beneath it: sentences, places on the roofline and files, each with the columns that it is about.
std::vector<Fact> profileNotes(const ProfileSheet& sheet);

} // namespace gpuci::report
