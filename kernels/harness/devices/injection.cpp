// Traces a program that knows nothing of us. The CUDA driver loads this library where CUDA_INJECTION64_PATH names it.

#include "../host.h"
#include "activities.h"

#include <cstdlib>
#include <fstream>
#include <unistd.h>

namespace gpuci::harness {
namespace {

pid_t tracedProcess = 0;

std::string timelinePath()
{
    return environment("GPUCI_TIMELINE") + '.' + std::to_string(tracedProcess);
}

/// Two copies in one process break each other, and PyTorch brings its own.
void preferLoadedCupti()
{
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
        if (line.find("/libcupti.so") != std::string::npos)
            setenv("GPUCI_CUPTI", line.substr(line.find('/')).c_str(), 1);
}

void writeTimeline()
{
    if (getpid() == tracedProcess) // not a child that was forked from it
        std::ofstream(timelinePath()) << activities::takeAsText();
}

} // namespace
} // namespace gpuci::harness

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" __attribute__((visibility("default"))) int InitializeInjection()
{
    using namespace gpuci::harness;
    tracedProcess = getpid();
    preferLoadedCupti();
    if (activities::start(activities::Detail::WorkAndCalls))
        std::atexit(writeTimeline);
    else
        std::ofstream(timelinePath()) << "refused\n";
    return 1;
}
