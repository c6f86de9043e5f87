#pragma once

// What the scripted driver shares with the scripted runtime and CUPTI.

#include <cstdint>
#include <cstdlib>
#include <string>

namespace scripted {

struct Work {
    enum class Kind { Kernel, Copy, Memset };

    Kind kind = Kind::Kernel;
    std::string name = {};
    unsigned x = 1, y = 1, z = 1; ///< The grid.
    std::size_t bytes = 0;
    bool defaultStream = true; ///< There is one other stream, which events on the default one do not wait for.

    // The device fills these in.
    std::uint32_t correlation = 0;
    double start = 0; ///< Nanoseconds.
    double end = 0;
};

void queue(Work work);
/// When the host last waited for the device. Work that ends later has not run yet.
double finishedAt();
/// `tracer` hears of all work as it is queued.
void trace(void (*tracer)(const Work&));

inline double setting(const char* name)
{
    return std::getenv(name) != nullptr ? std::strtod(std::getenv(name), nullptr) : 0;
}

} // namespace scripted
