#pragma once

#include "core/kernels/harness_executor.h"

namespace gpuci {

/// Runs programs that time their own blocks with the GPUCI macros.
class TimedBlocksExecutor : public HarnessExecutor {
public:
    using HarnessExecutor::HarnessExecutor;

    /// Only its source tells that a file is such a program, so KernelExecutor builds it, and hands over the cases that are.
    void prepare(CaseRuns& runs) override;
    void run(std::span<const Process> processes, const Changed& changed) override;
};

} // namespace gpuci
