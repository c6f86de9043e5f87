#pragma once

// Timed blocks for a program with its own main(). gpuci-app includes this header for you.
//
//     GPUCI_WARMUP_START()
//         kernel<<<grid, block>>>(data);
//     GPUCI_WARMUP_END()
//     GPUCI_BENCHMARK_START("optional name")
//         kernel<<<grid, block>>>(data);
//     GPUCI_BENCHMARK_END()

#include "gpuci_prelude.h"

namespace gpuci {

int warmupRuns();

/// Says whether the block at `place` should run again, and times the run that just ended.
bool nextRun(const void* place, const char* name, const char* error);

inline const char* blockName(const char* name = "")
{
    return name;
}

template <class String> auto blockName(const String& name) -> decltype(name.c_str())
{
    return name.c_str();
}

void recordTime(double milliseconds);
void printDeviceInfo();

} // namespace gpuci

#define GPUCI_WARMUP_START() for (int gpuciRun = 0; gpuciRun < ::gpuci::warmupRuns(); ++gpuciRun) {
#define GPUCI_WARMUP_END() \
    }                      \
    (void)GPUCI_API(DeviceSynchronize)();

#define GPUCI_BENCHMARK_START(...) \
    {                              \
        static char gpuciPlace;    \
        while (::gpuci::nextRun(&gpuciPlace, ::gpuci::blockName(__VA_ARGS__), ::gpuci::lastError())) {
#define GPUCI_BENCHMARK_END() \
    }                         \
    }

/// Results reach gpuci-app as each block ends, so there is nothing left to print.
inline void gpuci_print_results() { }

inline void gpuci_print_device_info()
{
    gpuci::printDeviceInfo();
}

/// Ends the program if a GPU call or launch has failed.
inline void gpuci_check_error(const char* message)
{
    if (const char* error = gpuci::lastError()) {
        fprintf(stderr, "%s: %s\n", message, error);
        exit(1);
    }
}

/// Adds a sample that the program timed itself.
inline void gpuci_record_time(float milliseconds)
{
    gpuci::recordTime(milliseconds);
}
