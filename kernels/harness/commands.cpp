#include "commands.h"

#include "processes.h"

#include <csignal>
#include <cstdio>
#include <iostream>
#include <iterator>

namespace gpuci::harness {
namespace {

void describeDevices(Runtime& runtime)
{
    for (const DeviceFacts& device : runtime.devices()) {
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

void standBy(Runtime& runtime, const std::string& uuid, std::size_t count)
{
    Processes processes(runtime);
    processes.standBy(uuid, count);
    std::size_t together = 1;
    std::cin >> together;
    processes.run({std::istream_iterator<std::string>(std::cin), {}}, together);
}

} // namespace

int runCommand(const std::vector<std::string>& words, Runtime& runtime)
{
    std::signal(SIGPIPE, SIG_IGN);
    try {
        if (words.at(0) == "devices")
            describeDevices(runtime);
        else if (words.at(0) == "build")
            buildModule(words.at(1), words.at(2), words.at(3), words.at(4));
        else if (words.at(0) == "stand-by")
            standBy(runtime, words.at(1), std::stoul(words.at(2)));
        else if (words.at(0) == "once")
            runtime.runOnce(loadSchedule(words.at(1)));
        else
            Processes(runtime).run({words.begin() + 2, words.end()}, std::stoul(words.at(1)));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}

} // namespace gpuci::harness
