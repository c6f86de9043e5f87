#pragma once

#include "core/kernels/timed_blocks_executor.h"

namespace gpuci {

/// Builds kernels and calls, and has the harness time them and Python's functions and scripts. Kernels share a process.
class KernelExecutor : public HarnessExecutor {
public:
    explicit KernelExecutor(DeviceContext& context);

    void prepare(CaseRuns& runs) override;
    Batching batching() const override { return {16, true}; }
    void run(std::span<const Process> wanted, const Changed& changed) override;

private:
    /// Host code can leave anything behind in its process, so each call gets one of its own.
    std::vector<Process> withCallsApart(std::span<const Process> processes) const;
    std::vector<harness::Schedule> schedulesFor(std::span<const Process> processes) const;
    /// A kernel is timed as ever, so its Python reference runs in one more process, whose samples are dropped.
    void checkInPython(std::span<const Process> processes);
    void runProcesses(const std::vector<Process>& processes, bool keepsSamples);

    TimedBlocksExecutor m_timedBlocks;
};

} // namespace gpuci
