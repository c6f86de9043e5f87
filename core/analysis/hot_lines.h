#pragma once

#include "core/result/profile.h"

namespace gpuci {

/// As HotLine::source holds it.
QString quotedLine(const QString& line);

/// "gemm.cu:17", without the folders.
QString placeOf(const HotLine& line);

/// The line's part of the kernel's time under the profiler.
double secondsOf(const HotLine* line, const Profile& profile);

/// Whether a line's gain in seconds is more than sampling moves it by.
bool hasGrown(double growth, const Profile& profile);
/// "+12.30 µs"
QString formatGrowth(double growth);

/// Many of its warps' threads sit it out.
bool isDivergent(const HotLine& line);

/// For each of `lines`, the same line in another version of the source, or null. Edits move lines, so they go by their text.
std::vector<const HotLine*> counterpartsOf(const std::vector<HotLine>& lines, const std::vector<HotLine>& others);

} // namespace gpuci
