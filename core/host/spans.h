#pragma once

#include "core/result/timeline.h"

namespace gpuci {

/// Fills in only the spans. There is a text for each process, with lines of "KIND START END LANE LAUNCH BYTES NAME" in
/// nanoseconds, or "lost" if records are missing, or "refused".
Timeline readSpans(const QStringList& traces);

} // namespace gpuci
