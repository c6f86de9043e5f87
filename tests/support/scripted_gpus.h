#pragma once

#include "tests/support/sandbox.h"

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

} // namespace gpuci::testing
