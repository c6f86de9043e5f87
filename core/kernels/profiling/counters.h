#pragma once

#include "core/kernels/profiling/source_page.h"
#include "core/result/profile.h"

#include <functional>

namespace gpuci {

/// Each launch is replayed dozens of times. From this many on, a function's launches are only timed, and the longest is profiled.
inline constexpr size_t mostProfiledLaunches = 32;
inline constexpr size_t mostTimedLaunches = 1000;
inline constexpr auto durationCounter = "gpu__time_duration.sum";

/// The metrics that readCounters() needs beyond Nsight Compute's full set.
QStringList extraCounters();

/// Reads `ncu --page raw --csv --print-units base`. It gives one profile or, for a program, one for each
/// timed block that was reached; none if it lists no launch. `instructionsOf` is asked for each one's longest launch, by its place.
std::vector<Profile> readCounters(const QString& csv, const std::function<Instructions(size_t launch)>& instructionsOf = {});

/// How long each launch in such a table took.
std::vector<double> readDurations(const QString& csv);

} // namespace gpuci
