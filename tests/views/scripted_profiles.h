#pragma once

// Made-up ceilings, counters and listings for the rows of a RunScript. No GPU measured these.

#include "core/result/result.h"
#include "remote/text.h"

namespace gpuci::testing {

inline QString scriptedListing(int loads, bool spilling)
{
    QString listing = "S2R R0, SR_CTAID.X ;\nS2R R3, SR_TID.X ;\nIMAD R0, R0, c[0x0][0x0], R3 ;\n";
    for (int i = 0; i < loads; ++i) {
        listing += text("LDS R{}, [R2+{:#x}] ;\nFFMA R4, R{}, R7, R4 ;\n", spilling && i < 2 ? 40 : 8, 4 * i, spilling && i < 2 ? 40 : 8);
        if (spilling && i % 12 == 1)
            listing += "STL [R1], R4 ;\n";
    }
    return listing + "STG.E desc[UR4][R2.64], R4 ;\nEXIT ;\n";
}

inline ChangedFile scriptedEdit()
{
    QString before =
        "// C = A B, a tile at a time.\ntemplate <int TILE> __global__ void tiled(int n, const float* A, const float* B, float* C)\n{\n";
    for (int line = 0; line < 20; ++line)
        before += text("    const int offset{} = threadIdx.y * TILE + {};\n", line, line);
    before += "    __shared__ float a[TILE][TILE + 1];\n    float sum = 0;\n    for (int k = 0; k < TILE; ++k)\n        sum += a[y][k] * "
              "b[k][x];\n"
              "    __syncthreads();\n    C[row * n + column] = sum;\n}\n";
    return {"sgemm.cu", before,
        QString(before).replace("[TILE + 1]", "[TILE]").replace("    for (", "#pragma unroll\n    for (").remove("    __syncthreads();\n")};
}

inline Profile scriptedProfile(const CaseResult& row, bool spilling)
{
    Profile profile;
    profile.bound = spilling
        ? "It is bound by shared memory: 67% of that work is repeated for bank conflicts, and warps wait on it for half "
          "of their cycles. Pad the tile by one column."
        : "It is bound by compute, at 71% of the peak.";
    profile.report = ".gpuci/artifacts/sgemm.ncu-rep";
    std::tie(profile.compute, profile.memory, profile.dram) = std::tuple(spilling ? 0.52 : 0.71, spilling ? 0.93 : 0.64, 0.02);
    std::tie(profile.l1HitRate, profile.l2HitRate, profile.bankConflicts) = std::tuple(0.08, 0.96, spilling ? 0.67 : 0);
    std::tie(profile.occupancy, profile.occupancyLimit, profile.waves) = std::tuple(0.88, 1, 3.88);
    profile.stalls = {{"mio_throttle", spilling ? 0.5 : 0.3}, {"barrier", 0.17}, {"long_scoreboard", 0.11}};
    std::tie(profile.bytes, profile.flops) = std::tuple(9e6, row.flops);
    profile.seconds = spilling ? 200e-6 : 100e-6;
    profile.lines = {{"sgemm.cu", 28, spilling ? 0.7 : 0.4, "sum += a[y][k] * b[k][x];", "mio_throttle", spilling, 0, spilling ? 6e6 : 0},
        {"sgemm.cu", 29, spilling ? 0.3 : 0.6, "C[row * n + column] = sum;", "long_scoreboard"}};
    profile.timeline.emplace().spans = {{Span::Kind::Call, "cudaLaunchKernel", 0, 4e-6, 1, 1},
        {Span::Kind::Kernel, "pack", 5e-6, 9e-6, 1, 1}, {Span::Kind::Call, "cudaLaunchKernel", 20e-6, 4e-6, 1, 2},
        {Span::Kind::Kernel, "tiled", 25e-6, 100e-6, 1, 2}};
    return profile;
}

/// Gives every device ceilings, and declares saxpy's flops. sgemm declares no bytes, and is profiled where N is 1024.
inline Run explained(Run run)
{
    QStringList targets;
    for (CaseResult& row : run.results) {
        if (!targets.contains(row.target))
            targets << row.target;
        const double slower = 1 + (0.3 * static_cast<double>(targets.indexOf(row.target)));
        row.device.ceilings = Ceilings{3e12 / slower, 60e12 / slower, 30e12 / slower};
        row.source = row.benchmark.left(5) + ".cu";
        if (row.bytes)
            row.flops = *row.bytes / 6;
        if (!row.benchmark.startsWith("sgemm") || !agree(row.params, {{"N", "1024"}}))
            continue;
        const bool spilling = row.code.spillBytes > 0;
        row.profile = scriptedProfile(row, spilling);
        std::tie(row.code.listing, row.code.language) = std::tuple(scriptedListing(32, spilling), "SASS");
        if (run.comparison) {
            row.counterpart = Counterpart{row.code, row.launch, scriptedProfile(row, false)};
            Code& before = row.counterpart->code;
            std::tie(before.listing, before.registers, before.spillBytes) = std::tuple(scriptedListing(32, false), 40, 0);
        }
    }
    if (run.comparison)
        run.comparison->changedFiles = {{"common.h", "#pragma once\n", "#pragma once\n#include <cstdint>\n"}, scriptedEdit()};
    return run;
}

} // namespace gpuci::testing
