#include "core/analysis/stalls.h"

#include <map>

namespace gpuci {

StallWords stallWords(const QString& reason)
{
    static const std::map<QString, StallWords> known{
        {"long_scoreboard", {"Global memory", "Waiting for data from global, local or texture memory."}},
        {"short_scoreboard", {"Shared memory", "Waiting for shared memory, or for a special function such as exp."}},
        {"lg_throttle", {"Global queue full", "Global or local accesses are issued faster than L1 takes them."}},
        {"mio_throttle", {"Shared queue full", "The queue for shared memory and special functions is full."}},
        {"tex_throttle", {"Texture queue full", "Texture accesses are issued faster than L1 takes them."}},
        {"math_pipe_throttle", {"Math unit busy", "The arithmetic unit that the instruction needs is taken."}},
        {"barrier", {"Barrier", "Waiting for the block's other warps at __syncthreads()."}},
        {"membar", {"Memory fence", "Waiting for earlier accesses to finish at a fence."}},
        {"wait", {"Previous instruction", "Waiting out the fixed latency of an instruction that it depends on."}},
        {"not_selected", {"Another warp's turn", "It was ready, and another warp was issued. There are warps enough."}},
        {"selected", {"Issuing", "It was not waiting."}},
        {"no_instruction", {"Instruction fetch", "Waiting for the instruction cache, as in very short or very large kernels."}},
        {"imc_miss", {"Constant cache", "Waiting for constants or the kernel's arguments."}},
        {"branch_resolving", {"Branch", "Waiting for a branch's target."}},
        {"dispatch_stall", {"Dispatch", "The dispatcher held it back, as for a conflict over registers."}},
        {"drain", {"Stores draining", "It has ended, and waits for its stores to finish."}},
        {"sleeping", {"Sleeping", "All its threads are blocked, yielded or asleep."}},
        {"gmma", {"Tensor cores", "Waiting for a warp group's matrix operation."}},
        {"misc", {"Other", "Other reasons in the hardware."}},
    };
    const auto found = known.find(reason);
    return found != known.end() ? found->second : StallWords{reason, {}};
}

} // namespace gpuci
