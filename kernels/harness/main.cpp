// The program that runs on a GPU machine:
//
//     harness devices
//     harness build UUID SOURCE OPTIONS MODULE
//     harness measure TOGETHER SCHEDULE...
//     harness stand-by UUID COUNT, with the words for `measure` to follow on its input
//     harness once SCHEDULE

#include "processes.h"
#include "runner.h"

#include <csignal>
#include <cstdio>
#include <iostream>
#include <iterator>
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

void standBy(const std::string& uuid, std::size_t count)
{
    Processes processes;
    processes.standBy(uuid, count);
    std::size_t together = 1;
    std::cin >> together;
    processes.run({std::istream_iterator<std::string>(std::cin), {}}, together);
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
        else if (words.at(0) == "stand-by")
            standBy(words.at(1), std::stoul(words.at(2)));
        else if (words.at(0) == "once")
            runUnderTool(loadSchedule(words.at(1)));
        else
            Processes().run({words.begin() + 2, words.end()}, std::stoul(words.at(1)));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    if (words.at(0) == "once")
        return 0; // the tool that watches it has yet to finish
    std::fflush(nullptr);
    _exit(0); // skips the driver's slow tear-down
}
