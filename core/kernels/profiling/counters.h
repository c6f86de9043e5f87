#pragma once

#include "core/result/profile.h"

#include <QStringList>

namespace gpuci {

/// Each launch is replayed dozens of times, so a launcher's later ones are left out.
inline constexpr size_t mostProfiledLaunches = 32;

/// ncu quotes every field without escaping the quotes inside, and writes its own messages between the rows.
std::vector<QStringList> rowsOfNcuCsv(const QString& csv);

/// The metrics that readCounters() needs beyond Nsight Compute's full set.
QStringList extraCounters();

/// Reads `ncu --page raw --csv --print-units base`. It gives one profile or, for a program, one for each
/// timed block that was reached; none if it lists no launch.
std::vector<Profile> readCounters(const QString& csv);

} // namespace gpuci
