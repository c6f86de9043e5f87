#include "runner.h"

#include "deadline.h"
#include "schedule_format.h"
#include "verify.h"

#include <cstdio>
#include <fstream>
#include <list>

namespace gpuci::harness {
namespace {

/// Where buffers happen to lie in memory moves a short kernel's time by about 1%, and differs from
/// process to process. Taking turns among several copies averages that out.
std::list<Workload> otherPlacements(Device& device, const Case& timed)
{
    constexpr std::uint64_t mostCopies = 16;
    const std::uint64_t room = std::min<std::uint64_t>(256 << 20, device.facts().memoryBytes / 64);
    const std::uint64_t bytes = timed.launch.bufferBytes();
    // A warm cache needs the same buffers each time, and a launcher may keep their addresses.
    const bool movable = device.facts().gpu && timed.cold && timed.launch.kind == Launch::Kind::Kernel && bytes > 0;
    std::list<Workload> copies;
    while (movable && copies.size() + 1 < std::min(mostCopies, room / bytes)) {
        copies.emplace_back(device, timed.launch).fill(timed.seed, subjectPoison);
        copies.back().remember();
    }
    return copies;
}

Record measure(Bench& bench, const Case& timed, Workload& workload)
{
    std::list<Workload> others = otherPlacements(bench.device(), timed);
    std::vector<Workload*> turns{&workload};
    for (Workload& other : others)
        turns.push_back(&other);
    std::size_t turn = 0;
    Measurement measurement(bench, timed, [&] { turns[turn]->restore(); });
    for (; measurement.next(); turn = (turn + 1) % turns.size())
        turns[turn]->launch();
    return measurement.result();
}

void runCase(Bench& bench, const Case& timed)
{
    Device& device = bench.device();
    Workload workload(device, timed.launch);
    std::vector<std::string> warnings;
    if (timed.check) {
        warnings = verify(device, workload, *timed.check, timed.seed);
    } else {
        workload.fill(timed.seed, subjectPoison);
        workload.runOnce(); // loads its code, which a gate would wait on for ever
    }
    workload.fill(timed.seed, subjectPoison);
    workload.remember();

    Record result = measure(bench, timed, workload);
    workload.checkGuards();

    if (timed.check) {
        try {
            // New inputs catch code that only works once. A file answers only the first ones.
            verify(device, workload, *timed.check, timed.seed + (timed.check->reference ? 1 : 0));
        } catch (const WrongOutput& error) {
            throw WrongOutput(std::string("right on its first run, but not after it was timed: ") + error.what());
        }
    }
    const Geometry& geometry = workload.geometry();
    if (timed.launch.kind == Launch::Kind::Kernel)
        result.numbers("grid", {geometry.grid.begin(), geometry.grid.end()})
            .numbers("block", {geometry.block.begin(), geometry.block.end()});
    result.number("occupancy", workload.occupancy()).flag("checked", timed.check.has_value()).texts("warnings", warnings).send();
}

bool usable(Device& device)
{
    try {
        device.synchronize();
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

} // namespace

Schedule loadSchedule(const std::string& path)
{
    std::ifstream file(path, std::ios::binary);
    return readSchedule(file);
}

bool runSchedule(Bench& bench, const Schedule& schedule)
{
    for (const Case& timed : schedule.cases) {
        // The mark outlives a crash or a hang, so the processes that follow leave that case out.
        const std::string mark = "unfinished." + std::to_string(timed.id);
        if (std::ifstream(mark))
            continue;
        std::ofstream(mark).close();
        Record("begin").number("case", timed.id).send();
        const Deadline deadline(timed.id, timed.timeout);
        const auto report = [&](const char* kind, const std::exception& error) {
            std::fflush(nullptr);
            Record("failure").number("case", timed.id).text("kind", kind).text("message", error.what()).send();
        };
        try {
            runCase(bench, timed);
            std::remove(mark.c_str());
        } catch (const DoesNotFit& error) {
            report("does_not_fit", error);
        } catch (const WrongOutput& error) {
            report("wrong_output", error);
            if (!bench.device().facts().gpu)
                return false; // on a CPU, a stray write may have hit the harness itself
        } catch (const std::exception& error) {
            report("runtime_error", error);
        }
        if (!usable(bench.device()))
            return false;
    }
    return true;
}

void runUnderTool(const Schedule& schedule)
{
    const Case& once = schedule.cases.at(0);
    const auto device = openDevice(schedule);
    Workload workload(*device, once.launch, Guards::None);
    workload.fill(once.seed, subjectPoison);
    if (once.launch.kind != Launch::Kind::Kernel || !once.cold) {
        workload.runOnce(); // a library sets itself up, and the cache fills
        workload.fill(once.seed, subjectPoison);
    }
    setProfiling(*device, true);
    workload.launch();
    setProfiling(*device, false);
}

void setProfiling(Device& device, bool on)
{
    device.synchronize();
    if (auto* const function = Library("libcuda.so.1").find<int()>(on ? "cuProfilerStart" : "cuProfilerStop"))
        function();
}

} // namespace gpuci::harness
