#include "core/kernels/samples.h"

#include "core/analysis/timeline.h"
#include "core/format/symbols.h"
#include "core/kernels/build/geometry_binding.h"
#include "core/kernels/build/resources.h"
#include "core/kernels/timers.h"

namespace gpuci {
namespace {

using harness::TimerKind;

CaseResult& rowFor(const HarnessCase& timed, const SampleRecord& record)
{
    CaseRun& run = timed.run;
    Parameters params = run.result.params;
    if (!record.timedBlock.isEmpty() && record.params.empty())
        params.push_back({"block", record.timedBlock});
    // A script's own names must not pass for ours.
    for (const auto& [name, value] : record.params)
        if (const QString* ours = findParameter(params, name); ours == nullptr || canonical(*ours) != canonical(value))
            params.push_back({ours != nullptr || name == "variant" || name == "kernel" ? name + '_' : name, value});
    for (CaseResult& row : run.rows)
        if (identity(row.params) == identity(params))
            return row;
    CaseResult& row = run.rows.emplace_back(run.result);
    row.params = params;
    row.metrics.emplace_back();
    if (run.rows.size() <= timed.profiles.size())
        row.profile = timed.profiles[run.rows.size() - 1];
    return row;
}

std::vector<KernelShare> sharesIn(const SampleRecord& record)
{
    double total = 0;
    for (const TracedWork& work : record.traced)
        total += work.seconds;
    std::vector<KernelShare> shares;
    shares.reserve(record.traced.size());
    for (const TracedWork& work : record.traced)
        shares.push_back({kernelName(work.symbol), total > 0 ? work.seconds / total : 0});
    std::ranges::sort(shares, std::greater{}, &KernelShare::share);
    return shares;
}

/// Of the kernels that host code was seen to launch. Without a trace, that is known only if it has no choice.
void setResourcesThatRan(Code& code, const HarnessCase& timed, const SampleRecord& record)
{
    if (record.traced.empty()) {
        const Units units = code.units;
        setResources(code, timed.reachable.size() == 1 ? timed.reachable : std::map<QString, Code>());
        code.units = units;
        return;
    }
    double total = 0;
    for (const TracedWork& work : record.traced)
        total += work.seconds;
    std::map<QString, Code> kernels;
    for (const TracedWork& work : record.traced) {
        if (work.registers == 0)
            continue;
        Code& kernel = kernels[work.symbol];
        if (const auto compiled = timed.kernels.find(work.symbol); compiled != timed.kernels.end()) {
            kernel = compiled->second;
        } else {
            kernel.registers = work.registers;
            // Such as a library's last small step, which must not cost the whole call its roof.
            kernel.units =
                work.seconds < 0.2 * total && unitsByName(work.symbol) == Units::Other ? Units::Scalar : unitsByName(work.symbol);
        }
        kernel.sharedBytes = work.sharedBytes;
    }
    setResources(code, kernels);
}

void addEnergy(CaseResult& row, const SampleRecord& record)
{
    if (record.capsAlone)
        row.warnings << "one launch alone reaches the power cap, so part of it runs at a lowered clock";
    if (!record.joules)
        return;
    if (row.metrics.size() == 1)
        row.metrics.push_back({"energy", "J", Better::Lower, {}, {}, false, {}, {}, {}});
    row.metrics.back().processes.push_back({*record.joules});
    if (record.hasState)
        row.warnings
            << "its energy includes restoring its inout buffers and variables before each launch. Give what it only writes role: out.";
}

void addRecord(const HarnessCase& timed, const SampleRecord& record, int order)
{
    CaseRun& run = timed.run;
    if (record.seconds.empty() || !record.complete) {
        run.end(Status::RuntimeError,
            record.seconds.empty()
                ? text("none of its {} runs gave a valid time. Does the timed code put work on the device?{}",
                      record.conditions.invalidRuns,
                      timed.scheduled.launch.isPython() ? " To time it on the CPU, give a target CUDA_VISIBLE_DEVICES: -1 in its env." : "")
                : QString("its samples arrived incomplete"));
        return;
    }
    if (record.checked)
        run.result.check = CheckState::Passed;
    run.result.warnings << record.warnings;
    run.result.warnings.removeDuplicates();

    CaseResult& row = rowFor(timed, record);
    row.check = run.result.check;
    recordTimer(row, record.timer);
    row.warnings << run.result.warnings;
    if (row.conditions.empty())
        row.inputs.insert(row.inputs.end(), record.inputs.begin(), record.inputs.end());
    row.autotuned = record.autotuned;
    row.unsentPackages << record.unsentPackages;
    row.unsentPackages.removeDuplicates();
    if (!record.gated && row.device.api != "cpu")
        row.warnings << (record.timer == TimerKind::Wall
                ? "it was timed by the host's clock, which includes launching and waiting"
                : "it waits for the device, so its time includes the host's work between launches");
    addEnergy(row, record);
    if (record.timeline && row.profile && !row.profile->timeline)
        addTimeline(*row.profile, *record.timeline);
    row.warnings.removeDuplicates();
    if (record.launch) {
        harness::Launch launch = timed.scheduled.launch;
        std::tie(launch.geometry.grid, launch.geometry.block, launch.geometry.cluster) =
            std::tie(record.launch->grid, record.launch->block, record.launch->cluster);
        row.launch = describeLaunch(launch);
        row.code.occupancy = record.occupancy;
    } else {
        row.shares = sharesIn(record);
        setResourcesThatRan(row.code, timed, record);
    }
    row.metrics.front().processes.push_back(record.seconds);
    row.conditions.emplace_back(record.conditions).order = order;
}

} // namespace

void addProcess(HarnessCase& timed, std::span<const SampleRecord> records, const DeviceContext& context)
{
    CaseRun& run = timed.run;
    for (const SampleRecord& record : records)
        if (record.timer < TimerKind::Reported)
            fallBack(timed, record.timedBlock, record.timer);
    if (std::ranges::any_of(
            records, [&](const SampleRecord& record) { return record.timer < timed.scheduled.timerFor(record.timedBlock.toStdString()); }))
        return;
    for (const SampleRecord& record : records)
        if (run.active())
            addRecord(timed, record, context.processesRun);
    if (++run.processes == 1 && run.active() && run.wanted > 1)
        context.observer.firstResult(run);
}

} // namespace gpuci
