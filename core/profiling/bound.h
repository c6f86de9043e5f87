#pragma once

#include "core/result/profile.h"

namespace gpuci {

/// What limits the kernel, the figures that show it, and what to try. `wastedSectors` is the share of
/// its global sectors that coalescing would spare; unlike a low efficiency, a broadcast does not raise it.
QString describeBound(const Profile& profile, double wastedSectors);

} // namespace gpuci
