#pragma once

#include "tests/support/sandbox.h"

/// Skips the test on a machine that lacks part of the CUDA toolkit. CI must have it, so there the test fails.
#define SKIP_OUTSIDE_CI(reason)                                    \
    do {                                                           \
        if (!qEnvironmentVariableIsEmpty("CI"))                    \
            QFAIL(reason ", and CI must not skip the CUDA tests"); \
        QSKIP(reason);                                             \
    } while (false)

namespace gpuci::testing {

/// A kernel takes a microsecond for each block, so editing `grid` changes its time exactly.
class ScriptedGpus : public Sandbox {
public:
    ScriptedGpus()
    {
        environment.insert("PATH", GPUCI_SOURCE_DIR "/tests/support/scripted-driver:" + environment.value("PATH"));
        environment.insert("LD_LIBRARY_PATH", GPUCI_BUILD_DIR "/tests/support/scripted-driver");
        environment.insert("GPUCI_CUPTI", "off");
        write("k.cu", "#include \"scale.h\"\n__global__ void k(float* x, int n) { x[threadIdx.x] *= SCALE; }\n");
        write("scale.h", "#define SCALE 2\n");
        write("gpuci.yml",
            "targets: [{name: a, provider: local}]\nbenchmarks: [{name: k, source: k.cu, args: {n: 64}, grid: 100, block: 64}]\n");
    }

    Finished judge(const QStringList& arguments) const { return results(QStringList{"test", "-n", "3", "-w", "1"} + arguments); }
};

/// With the scripted CUPTI. A stream idles for 2 µs before each piece of work, which events count and CUPTI does not.
class TracedGpus : public ScriptedGpus {
public:
    static constexpr auto cupti = GPUCI_BUILD_DIR "/tests/support/scripted-driver/libscripted_cupti.so";

    TracedGpus()
    {
        environment.insert("GPUCI_CUPTI", cupti);
        environment.insert("SCRIPTED_GAP", "2");
    }

    /// Makes it the only benchmark, with host code that runs on the scripted runtime.
    void writeHostBenchmark(const QByteArray& keys) const
    {
        write("gpuci.yml",
            "benchmarks: [{" + keys
                + ", libs: [scripted_runtime], flags: [-cudart=none, '-L" GPUCI_BUILD_DIR "/tests/support/scripted-driver']}]\n");
    }
};

} // namespace gpuci::testing
