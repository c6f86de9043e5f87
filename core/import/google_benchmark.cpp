#include "core/import/readers.h"
#include "core/project/input_error.h"
#include "core/words/units.h"

#include <QJsonArray>
#include <QRegularExpression>
#include <cmath>

namespace gpuci {
namespace {

/// "copy/1024/threads:4/manual_time" is the benchmark copy/manual_time, with arg1=1024 and threads=4.
void nameRow(CaseResult& row, const QString& runName)
{
    static const QRegularExpression argument(QRegularExpression::anchoredPattern(R"((?:([^:]+):)?(-?[\d.]+))"));
    const QStringList parts = runName.split('/');
    row.benchmark = parts.first();
    for (const QString& part : parts.mid(1)) {
        const QRegularExpressionMatch match = argument.match(part);
        const QString name = match.hasCaptured(1) ? match.captured(1) : text("arg{}", row.params.size() + 1);
        if (match.hasMatch() && findParameter(row.params, name) == nullptr)
            row.params.push_back({name, match.captured(2)});
        else
            row.benchmark += '/' + part;
    }
}

void addSample(CaseResult& row, const QString& name, const QString& unit, double value)
{
    auto metric = std::ranges::find_if(row.metrics, [&](const Metric& each) { return each.name == name; });
    if (metric == row.metrics.end()) {
        metric = row.metrics.emplace(row.metrics.end());
        metric->name = name;
        metric->unit = unit;
        metric->counter = row.metrics.size() > 1;
        metric->processes.emplace_back();
    }
    metric->processes.front().push_back(value);
}

void addRepetition(CaseResult& row, const QJsonObject& entry, const QString& path)
{
    static const QStringList notCounters{"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
        "iterations", "real_time", "cpu_time", "time"};
    static const QMap<QString, QString> units{{"bytes_per_second", "B/s"}, {"items_per_second", "items/s"}};

    if (entry["error_occurred"].toBool()) {
        row.status = Status::RuntimeError;
        row.error = entry["error_message"].toString();
    } else if (entry["skipped"].toBool() && !row.failed()) {
        row.status = Status::Skipped;
        row.error = entry["skip_message"].toString();
    }
    if (row.status != Status::Pass)
        return;
    const auto seconds = conversionFactor(entry["time_unit"].toString(), "s");
    if (!seconds)
        throw InputError({path}, text("the time_unit of {} must be ns, us, ms or s", entry["name"].toString()));
    addSample(row, "time", "s", entry["real_time"].toDouble(std::nan("")) * *seconds);
    for (auto field = entry.begin(); field != entry.end(); ++field)
        if (field->isDouble() && !notCounters.contains(field.key()))
            addSample(row, field.key(), units.value(field.key()), field->toDouble());
}

CaseResult rowFor(const QString& runName, const QJsonObject& context)
{
    CaseResult row;
    nameRow(row, runName);
    row.target = "imported";
    // The file names no device unless the suite adds it, and a host's name changes with every CI runner.
    row.device.name = context["gpu"].toString(context["device"].toString("unnamed device"));
    row.device.backend = "google-benchmark";
    row.device.machine = context["host_name"].toString();
    return row;
}

} // namespace

std::vector<CaseResult> readGoogleBenchmark(const QJsonObject& file, const QString& path)
{
    struct Entries {
        QString runName;
        std::vector<QJsonObject> repetitions = {};
        std::optional<QJsonObject> median = {};
    };
    std::vector<Entries> benchmarks;
    std::map<std::tuple<QString, int, int>, size_t> positions;
    for (const auto& value : file["benchmarks"].toArray()) {
        const QJsonObject entry = value.toObject();
        const bool aggregate = entry["run_type"] == "aggregate";
        if (aggregate && entry["aggregate_name"] != "median")
            continue;
        const QString runName = entry["run_name"].toString(entry["name"].toString());
        if (runName.isEmpty())
            throw InputError({path}, "one of its benchmarks has no name");
        const auto [place, isNew] =
            positions.try_emplace({runName, entry["family_index"].toInt(), entry["per_family_instance_index"].toInt()}, benchmarks.size());
        if (isNew)
            benchmarks.push_back({runName});
        if (aggregate)
            benchmarks[place->second].median = entry;
        else
            benchmarks[place->second].repetitions.push_back(entry);
    }

    std::vector<CaseResult> rows;
    for (Entries& entries : benchmarks) {
        if (entries.repetitions.empty()) // --benchmark_report_aggregates_only
            entries.repetitions.push_back(*entries.median);
        CaseResult& row = rows.emplace_back(rowFor(entries.runName, file["context"].toObject()));
        for (const QJsonObject& repetition : entries.repetitions)
            addRepetition(row, repetition, path);
    }
    return rows;
}

} // namespace gpuci
