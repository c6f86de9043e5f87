#pragma once

#include "core/text/input_error.h"
#include "tests/support/repository.h"

namespace gpuci::testing {

/// A project whose Python runs on this machine's CPU, with the real NumPy and PyTorch that ./bootstrap test installs.
struct PythonProject : Repository {
    PythonProject()
    {
        const QString own = GPUCI_SOURCE_DIR "/build/python/bin/python";
        environment.insert("PYTHON", QFile::exists(own) ? own : "/usr/bin/python3");
        environment.insert("CUDA_VISIBLE_DEVICES", "-1");
        environment.insert("OMP_NUM_THREADS", "1");
    }

    /// From a folder of the source tree.
    void copy(const QString& folder, const QStringList& names) const
    {
        for (const QString& name : names)
            write(name, readInputFile(GPUCI_SOURCE_DIR "/" + folder + '/' + name, 1));
    }
};

} // namespace gpuci::testing
