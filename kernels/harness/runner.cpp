#include "runner.h"

#include "kept_results.h"
#include "schedule_format.h"
#include "timed_runs.h"
#include "verifier.h"

#include <cstdio>
#include <fstream>

namespace gpuci::harness {
namespace {

/// Where buffers happen to lie in memory moves a short kernel's time by about 1%, and one with large strides by several.
/// Taking turns among several copies averages that out.
std::size_t placementsFor(const Case& timed, const DeviceFacts& device)
{
    constexpr std::uint64_t most = 16;
    // Each copy of a file is uploaded by itself.
    const bool readsFiles = std::any_of(timed.launch.arguments.begin(), timed.launch.arguments.end(),
        [](const Argument& each) { return each.buffer && each.buffer->fill.kind == Fill::Kind::File; });
    const std::uint64_t room = std::min<std::uint64_t>(readsFiles ? 256ULL << 20 : 2304ULL << 20, device.memoryBytes / 32);
    const std::uint64_t bytes = timed.launch.bufferBytes();
    // A warm cache needs the same buffers each time, and a launcher may keep their addresses.
    const bool movable = device.gpu && timed.cold && timed.launch.kind == Launch::Kind::Kernel && bytes > 0;
    return movable ? std::clamp<std::uint64_t>(room / bytes, 1, most) : 1;
}

/// Without a check, nothing else would show a launch that leaves work out.
std::vector<std::string> partlyWritten(Workload& workload)
{
    std::vector<std::string> warnings;
    for (const auto& [argument, tally] : workload.changes()) {
        const Buffer& buffer = workload.array(argument).buffer();
        if (buffer.showsEveryWrite() && tally.count < buffer.dataCount())
            warnings.push_back("it writes only " + std::to_string(tally.count) + " of the " + std::to_string(buffer.dataCount())
                + " elements of " + buffer.name + ". Does the launch cover all the work?");
    }
    return warnings;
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

void Runtime::run(Bench& bench, const Case& timed, Deadline& /*deadline*/)
{
    checkAndTime(bench, timed).send();
}

void Runtime::runOnce(const Schedule& schedule)
{
    runUnderTool(*open(schedule), schedule.cases.at(0));
}

Record checkAndTime(Bench& bench, const Case& timed)
{
    Device& device = bench.device();
    device.resetCachePolicy();
    std::optional<Workload> workload(std::in_place, device, timed.launch, Use::Subject, placementsFor(timed, device.facts()));
    std::optional<Verifier> verifier;
    std::vector<std::string> warnings;
    // The first run also loads the code, which a gate would wait on for ever.
    if (timed.check && timed.runsReference && timed.timeToBeat) {
        verifier.emplace(device, timed, *timed.check).checkFirstRun(*workload, bench.knownAnswer());
    } else if (timed.check && timed.runsReference) {
        verifier.emplace(device, timed, *timed.check).checkFirstRun(*workload);
    } else {
        workload->fill({timed.seed});
        workload->runOnce();
        if (!timed.check)
            warnings = partlyWritten(*workload);
    }

    auto [result, seconds] = timeRuns(bench, timed, *workload);
    workload->checkGuards();
    const Geometry& geometry = workload->geometry();
    if (timed.launch.kind == Launch::Kind::Kernel)
        result.numbers("grid", {geometry.grid.begin(), geometry.grid.end()})
            .numbers("block", {geometry.block.begin(), geometry.block.end()});
    if (geometry.cluster)
        result.numbers("cluster", {geometry.cluster->begin(), geometry.cluster->end()});
    result.number("occupancy", workload->occupancy());
    const bool mayWin = !timed.timeToBeat || !(seconds > *timed.timeToBeat);
    if (verifier) {
        if (mayWin)
            verifier->checkAfterTiming(workload);
        warnings = verifier->warnings();
    }
    if (timed.runsReference && mayWin)
        refuseKeptResults(bench, timed, workload);
    result.flag("checked", verifier.has_value()).texts("warnings", warnings);
    return result;
}

Schedule loadSchedule(const std::string& path)
{
    std::ifstream file(path, std::ios::binary);
    return readSchedule(file);
}

bool runSchedule(Runtime& runtime, Bench& bench, const Schedule& schedule)
{
    for (const Case& timed : schedule.cases) {
        // The mark outlives a crash or a hang, so the processes that follow leave that case out.
        const std::string mark = "unfinished." + std::to_string(timed.id);
        if (std::ifstream(mark))
            continue;
        std::ofstream(mark).close();
        Record("begin").number("case", timed.id).send();
        Deadline deadline(timed.id, timed.timeout);
        const auto report = [&](const char* kind, const std::exception& error) {
            std::fflush(nullptr);
            Record("failure").number("case", timed.id).text("kind", kind).text("message", error.what()).send();
        };
        try {
            runtime.run(bench, timed, deadline);
            std::remove(mark.c_str());
            continue;
        } catch (const DoesNotFit& error) {
            report("does_not_fit", error);
            if (usable(bench.device()))
                continue;
        } catch (const WrongOutput& error) {
            report("wrong_output", error);
        } catch (const std::exception& error) {
            report("runtime_error", error);
        }
        // On a CPU, a stray write may have hit the harness itself.
        if (!bench.device().facts().gpu || !usable(bench.device()))
            return false;
    }
    return true;
}

void runUnderTool(Device& device, const Case& once)
{
    Workload workload(device, once.launch, Use::Tool);
    workload.fill({once.seed});
    if (once.launch.kind != Launch::Kind::Kernel || !once.cold) {
        workload.runOnce(); // a library sets itself up, and the cache fills
        workload.fill({once.seed});
    }
    setProfiling(device, true);
    workload.launch();
    setProfiling(device, false);
}

void setProfiling(Device& device, bool on)
{
    device.synchronize();
    if (auto* const function = Library("libcuda.so.1").find<int()>(on ? "cuProfilerStart" : "cuProfilerStop"))
        function();
}

} // namespace gpuci::harness
