#pragma once

#include "core/result/timeline.h"

#include <QStringList>
#include <optional>
#include <vector>

namespace gpuci {

/// The units that do a kernel's arithmetic. Those of the tensor cores are in the order of their speed.
enum class Units { Scalar, Tf32, Fp16, Fp8, Other };
inline const QStringList unitsNames{"scalar", "tf32", "fp16", "fp8", "other"};

/// What a device was measured to sustain, in bytes and operations a second.
struct Ceilings {
    double bandwidth = 0;
    double fp32 = 0;
    std::optional<double> fp64;
    // Of the tensor cores, without sparsity:
    std::optional<double> tf32 = {};
    std::optional<double> fp16 = {}; ///< Also bfloat16.
    std::optional<double> fp8 = {};
};

/// One reason why warps waited, with its share of all their cycles.
struct Stall {
    QString reason; ///< As Nsight Compute names it, such as "long_scoreboard".
    double share = 0;
};

struct HotInstruction {
    QString text;
    double share = 0; ///< Of the whole kernel's stall samples.
};

/// A source line, with its share of a kernel's stall samples.
struct HotLine {
    QString file; ///< From the project's folder. A library's has only its name.
    int line = 0;
    double share = 0;
    QString source = {}; ///< Without its indent. Empty for a private file or a library's.
    QString stall = {}; ///< Its chief reason, as in Stall.
    bool blamed = false; ///< The profile's sentence gives it as the cause.
    double wastedSectors = 0; ///< Those of global memory that perfect coalescing would spare.
    double bankConflicts = 0; ///< Passes over shared memory that a perfect pattern would spare.
    double localBytes = 0;
    double threads = 0; ///< How many of a warp's 32 run it, on average.
    std::vector<HotInstruction> instructions = {}; ///< In their order. Of very many, the hottest.
};

/// A case's hardware counters. Shares and rates lie between 0 and 1. Where a case launches several
/// kernels they are those of the longest, except for `bytes` and `flops`, which cover all.
struct Profile {
    QString problem; ///< Why there are no counters, with the fix.
    QString kernel;
    int launches = 0;
    std::optional<double> seconds; ///< The kernel's, under the profiler.
    QString bound; ///< A sentence on what limits it.
    QString report; ///< Where its .ncu-rep was saved.

    // Throughput, as a share of each unit's peak. `memory` is Nsight Compute's figure for the whole memory system.
    std::optional<double> compute;
    std::optional<double> memory;
    std::optional<double> dram;
    std::optional<double> l2;
    std::optional<double> l1;
    std::optional<double> tensor;

    std::optional<double> l1HitRate;
    std::optional<double> l2HitRate;
    std::optional<double> occupancy;
    std::optional<double> occupancyLimit;
    std::optional<double> waves; ///< How many times its blocks fill the device.
    std::optional<double> loadEfficiency; ///< Of each sector that a global load moves, the share that it asked for.
    std::optional<double> storeEfficiency;
    std::optional<double> bankConflicts; ///< The share of shared memory's work that repeats for conflicts.
    std::vector<Stall> stalls; ///< The largest first.
    std::vector<HotLine> lines; ///< Likewise.

    std::optional<double> bytes; ///< To and from DRAM.
    std::optional<double> flops; ///< Without the tensor cores', so absent where those do the work.
    bool doublePrecision = false; ///< Most of those are FP64.

    std::optional<Timeline> timeline; ///< It needs no counters.
};

} // namespace gpuci
