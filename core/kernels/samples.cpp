#include "core/kernels/samples.h"

#include "core/kernels/build/binding.h"

namespace gpuci {
namespace {

using harness::TimerKind;

CaseResult& rowFor(const HarnessCase& timed, const QString& block)
{
    CaseRun& run = timed.run;
    Parameters params = run.result.params;
    if (!block.isEmpty())
        params.push_back({"block", block});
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
    for (const auto& [symbol, seconds] : record.kernelSeconds)
        total += seconds;
    std::vector<KernelShare> shares;
    shares.reserve(record.kernelSeconds.size());
    for (const auto& [symbol, seconds] : record.kernelSeconds)
        shares.push_back({kernelName(symbol), total > 0 ? seconds / total : 0});
    std::ranges::sort(shares, std::greater{}, &KernelShare::share);
    return shares;
}

void addRecord(const HarnessCase& timed, const SampleRecord& record, int order)
{
    CaseRun& run = timed.run;
    if (record.seconds.empty() || !record.complete) {
        run.end(Status::RuntimeError,
            record.seconds.empty()
                ? text("none of its {} runs gave a valid time. Does the timed code put work on the device?", record.conditions.invalidRuns)
                : QString("its samples arrived incomplete"));
        return;
    }
    if (record.checked)
        run.result.check = CheckState::Passed;
    run.result.warnings << record.warnings;

    CaseResult& row = rowFor(timed, record.timedBlock);
    row.check = run.result.check;
    row.timer = harness::timerNames.at(static_cast<size_t>(record.timer));
    row.warnings << run.result.warnings;
    if (!record.gated)
        row.warnings << (record.timer == TimerKind::Wall
                ? "it was timed by the host's clock, which includes launching and waiting"
                : "it waits for the device, so its time includes the host's work between launches");
    row.warnings.removeDuplicates();
    if (record.launch) {
        harness::Geometry geometry = timed.scheduled.launch.geometry;
        std::tie(geometry.grid, geometry.block) = std::tie(record.launch->grid, record.launch->block);
        row.launch = describeLaunch(geometry);
        row.code.occupancy = record.occupancy;
    } else {
        row.shares = sharesIn(record);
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
            fallBack(timed, record.timer);
    if (std::ranges::any_of(records, [&](const SampleRecord& record) { return record.timer < timed.scheduled.timer; }))
        return;
    for (const SampleRecord& record : records)
        if (run.active())
            addRecord(timed, record, context.processesRun);
    if (++run.processes == 1 && run.active() && run.wanted > 1)
        context.observer.firstResult(run);
}

void fallBack(HarnessCase& timed, TimerKind timer)
{
    if (timer > timed.scheduled.timer) {
        timed.scheduled.timer = timer;
        timed.run.restart();
    }
}

} // namespace gpuci
