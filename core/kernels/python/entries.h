#pragma once

// What a Python file offers, going by its text.

#include "core/executor/case_run.h"
#include "core/kernels/python/gpu_mode.h"

namespace gpuci {

inline const QString scriptEntry = "__main__";

/// A case that a file gives when no function is named.
struct PythonEntry {
    QString entry;
    QString name; ///< For its row, if its benchmark has none.
    Parameters params = {};
    Parameters spec = {}; ///< A GPU MODE benchmark's, seed and all.
};

/// A GPU MODE problem's benchmarks, a KernelBench model, or else the script.
std::vector<PythonEntry> entriesOf(const CaseRun& run);

std::optional<GpuModeTask> gpuModeTaskOf(const Variant& variant, const Payload& payload);
/// The file that holds its KernelBench problem, or "".
QString kernelBenchFileOf(const Variant& variant, const Payload& payload);

bool callsTimingFunction(const QString& source);
bool isKernelBenchProblem(const QString& source);
bool definesModelNew(const QString& source);

} // namespace gpuci
