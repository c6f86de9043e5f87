#pragma once

#include "core/result/profile.h"

namespace gpuci {

/// What perfect coalescing would spare. Unlike a low efficiency, it does not count a broadcast as waste.
struct WastedSectors {
    double share = 0;
    bool byStores = false;
};

/// What limits the kernel, the figures that show it, and what to try.
QString describeBound(const Profile& profile, const WastedSectors& wasted);

} // namespace gpuci
