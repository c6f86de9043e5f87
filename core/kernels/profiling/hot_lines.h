#pragma once

#include "core/kernels/profiling/source_page.h"
#include "core/result/profile.h"

namespace gpuci {

/// The lines with samples, the largest share first, and the `blamed` one. `allSamples` also counts instructions that have no line.
std::vector<HotLine> hotLinesOf(const Instructions& instructions, double allSamples, const std::optional<SourcePlace>& blamed);

} // namespace gpuci
