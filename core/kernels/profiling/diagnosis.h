#pragma once

#include "core/kernels/profiling/source_page.h"
#include "core/result/profile.h"

namespace gpuci {

/// Counters that a diagnosis needs, and a profile does not show. Shares lie between 0 and 1.
struct Clues {
    double wastedSectors = 0; ///< The share that perfect coalescing would spare. Unlike a low efficiency, it passes a broadcast.
    bool wastedByStores = false;
    double localSectors = 0; ///< Local memory's share of its own and global memory's.
    // How busy these are:
    double atomicUnit = 0; ///< That of the busiest slice of L2.
    double specialUnit = 0; ///< For special functions and conversions.
    double doubleUnit = 0;
    double registers = 0;
    double blockSize = 0;
    double samples = 0;
};

struct Diagnosis {
    QString sentence; ///< What limits the kernel, where, the figures that show it, and what to try.
    std::optional<SourcePlace> cause = {};
};

/// There are no `instructions` for code without line information.
Diagnosis diagnose(const Profile& profile, const Clues& clues, const Instructions& instructions);

} // namespace gpuci
