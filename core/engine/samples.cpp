#include "core/engine/samples.h"

#include "core/plan/binding.h"

#include <QJsonArray>

namespace gpuci {
namespace {

using harness::TimerKind;

std::optional<double> numberIn(const QJsonObject& record, const char* key)
{
    const QJsonValue value = record[QLatin1String(key)];
    return value.isDouble() ? std::optional(value.toDouble()) : std::nullopt;
}

TimerKind timerOf(const QJsonObject& record)
{
    return static_cast<TimerKind>(std::ranges::find(harness::timerNames, record["timer"].toString()) - harness::timerNames.begin());
}

CaseResult& rowFor(Trial& trial, const QString& block)
{
    Parameters params = trial.result.params;
    if (!block.isEmpty())
        params.push_back({"block", block});
    for (CaseResult& row : trial.rows)
        if (identity(row.params) == identity(params))
            return row;
    CaseResult& row = trial.rows.emplace_back(trial.result);
    row.params = params;
    row.metrics.emplace_back();
    if (trial.rows.size() <= trial.profiles.size())
        row.profile = trial.profiles[trial.rows.size() - 1];
    return row;
}

void describeLaunchOf(CaseResult& row, harness::Geometry geometry, const QJsonObject& record)
{
    for (qsizetype axis = 0; axis < 3; ++axis) {
        geometry.grid.at(static_cast<size_t>(axis)) = static_cast<quint32>(record["grid"][axis].toInteger());
        geometry.block.at(static_cast<size_t>(axis)) = static_cast<quint32>(record["block"][axis].toInteger());
    }
    row.launch = describeLaunch(geometry);
    row.code.occupancy = numberIn(record, "occupancy");
}

std::vector<KernelShare> sharesIn(const QJsonObject& record)
{
    std::vector<KernelShare> shares;
    double total = 0;
    for (qsizetype i = 0; i < record["kernels"].toArray().size(); ++i) {
        shares.push_back({kernelName(record["kernels"][i].toString()), record["kernel_seconds"][i].toDouble()});
        total += shares.back().share;
    }
    for (KernelShare& each : shares)
        each.share = total > 0 ? each.share / total : 0;
    std::ranges::sort(shares, std::greater{}, &KernelShare::share);
    return shares;
}

void addRecord(Trial& trial, const QJsonObject& record, int order)
{
    Samples samples;
    for (const auto& sample : record["seconds"].toArray())
        samples.push_back(sample.toDouble());
    if (samples.empty() || std::ssize(samples) != record["count"].toInteger()) {
        trial.end(Status::RuntimeError,
            samples.empty()
                ? text("none of its {} runs gave a valid time. Does the timed code put work on the device?", record["invalid"].toInt())
                : QString("its samples arrived incomplete"));
        return;
    }
    if (record["checked"].toBool())
        trial.result.check = CheckState::Passed;
    trial.result.warnings << record["warnings"].toVariant().toStringList();

    CaseResult& row = rowFor(trial, record["block"].toString());
    row.check = trial.result.check;
    row.timer = record["timer"].toString();
    row.warnings << trial.result.warnings;
    if (!record["gated"].toBool(true))
        row.warnings << (timerOf(record) == TimerKind::Wall
                ? "it was timed by the host's clock, which includes launching and waiting"
                : "it waits for the device, so its time includes the host's work between launches");
    row.warnings.removeDuplicates();
    if (record.contains("grid"))
        describeLaunchOf(row, trial.scheduled.launch.geometry, record);
    else
        row.shares = sharesIn(record);
    row.metrics.front().processes.push_back(std::move(samples));
    row.conditions.push_back({order, record["warmup"].toInt(), record["invalid"].toInt(), record["foreign"].toInt(),
        record["settled"].toBool(true), record["throttling"].toVariant().toStringList(), numberIn(record, "clock_mhz"),
        numberIn(record, "celsius"), numberIn(record, "floor")});
}

} // namespace

void addProcess(Trial& trial, const std::vector<QJsonObject>& records, int order)
{
    bool current = true;
    for (const QJsonObject& record : records)
        if (timerOf(record) < TimerKind::Reported)
            fallBack(trial, timerOf(record));
    for (const QJsonObject& record : records)
        current = current && timerOf(record) >= trial.scheduled.timer;
    if (!current)
        return;
    for (const QJsonObject& record : records)
        if (trial.alive())
            addRecord(trial, record, order);
    ++trial.processes;
}

void fallBack(Trial& trial, TimerKind timer)
{
    if (timer <= trial.scheduled.timer)
        return;
    trial.scheduled.timer = timer;
    trial.rows.clear();
    trial.processes = 0;
}

} // namespace gpuci
