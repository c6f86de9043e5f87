// The program that runs on a GPU machine:
//
//     harness devices
//     harness build UUID SOURCE OPTIONS MODULE
//     harness measure TOGETHER SCHEDULE...

#include "runner.h"

#include <csignal>
#include <cstdio>
#include <unistd.h>

namespace {

using namespace gpuci::harness;

void describeDevices()
{
    for (const DeviceFacts& device : listDevices()) {
        const Telemetry telemetry(device);
        const std::string driver = telemetry.driverVersion();
        Record("device")
            .text("name", device.name)
            .text("uuid", device.uuid)
            .text("arch", device.arch)
            .text("driver", driver.empty() ? device.driver : driver)
            .text("visible_as", device.visibleAs)
            .flag("gpu", device.gpu)
            .flag("sharable", device.sharable)
            .number("cc", device.computeCapability)
            .number("sm_count", device.multiprocessors)
            .number("threads_per_sm", device.threadsPerMultiprocessor)
            .number("warp_size", device.warpSize)
            .number("max_shared", device.maxSharedBytes)
            .number("memory", device.memoryBytes)
            .number("peak_bandwidth", device.peakBandwidth)
            .number("power_limit", telemetry.read().powerLimitWatts)
            .send();
    }
}

} // namespace

int main(int argc, char** argv)
{
    std::signal(SIGPIPE, SIG_IGN);
    const std::vector<std::string> words(argv + 1, argv + argc);
    try {
        if (words.at(0) == "devices")
            describeDevices();
        else if (words.at(0) == "build")
            buildModule(words.at(1), words.at(2), words.at(3), words.at(4));
        else
            runInProcesses({words.begin() + 2, words.end()}, std::stoul(words.at(1)));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    std::fflush(nullptr);
    _exit(0); // skips the driver's slow tear-down
}
