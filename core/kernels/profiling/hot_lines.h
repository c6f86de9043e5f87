#pragma once

#include "core/result/profile.h"

namespace gpuci {

/// Reads `ncu --page source --print-source cuda,sass --csv`, for one kernel's lines. `files` are the user's.
std::vector<HotLine> readHotLines(const QString& csv, const QString& kernel, const QStringList& files);

} // namespace gpuci
