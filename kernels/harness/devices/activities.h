#pragma once

// CUPTI's activity records. They need no permission to read counters.

#include <cstdint>
#include <string>
#include <vector>

namespace gpuci::harness {

struct Activity {
    enum class Kind { Kernel, Copy, Memset, Call };

    Kind kind;
    std::uint32_t order; ///< Of the call that queued it.
    std::uint64_t start;
    std::uint64_t end;
    std::uint32_t lane; ///< Its stream, or a call's thread.
    std::string name;
    double blocks = 0; ///< 0 unless it is a kernel.
    int registers = 0;
    int sharedBytes = 0;
    std::uint64_t bytes = 0;
    const char* direction = ""; ///< Of a copy.
};

namespace activities {

enum class Detail { SerialWork, Work, WorkAndCalls };

/// False if CUPTI is missing or refuses. It is the library that GPUCI_CUPTI names when this is first called.
bool start(Detail detail);
void stop();
std::vector<Activity> take();
/// The same, as core/host/spans.h reads them.
std::string takeAsText();
/// How many records there was no room for since this was last asked.
std::size_t dropped();

} // namespace activities
} // namespace gpuci::harness
