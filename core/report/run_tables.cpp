// The tables of tables.h that tell where, how and at what cost a run was made, and its counters.

#include "core/format/units.h"
#include "core/format/wording.h"
#include "core/report/tables.h"
#include "remote/cloud/quote.h"
#include "remote/text.h"

#include <QSet>
#include <cmath>

namespace gpuci::report {
namespace {

using Kind = Column::Kind;

Cell counterCell(double value, const QString& unit)
{
    const bool whole = value == std::floor(value) && std::abs(value) < 1e15 && !conversionFactor(unit, "s");
    if (unit == "B/s")
        return {formatRate(value, "B"), Tone::Plain, value};
    return {whole ? joined({numberText(value), unit}, " ") : formatValue(value, unit), Tone::Plain, value};
}

/// Counts and times add up. Rates and ratios, which are seldom whole, do not.
Cell totalOf(const Table& table, size_t column, const QString& unit)
{
    double total = 0;
    for (const std::vector<Cell>& row : table.rows) {
        const double value = row[column].order.value_or(0);
        if (unit.contains('/') || unit.contains('%') || (unit.isEmpty() && value != std::floor(value)))
            return {};
        total += value;
    }
    return counterCell(total, unit);
}

QString distinct(QStringList values)
{
    values.removeDuplicates();
    return joined(values, ", ");
}

std::vector<Fact> methodOf(const Run& run)
{
    QStringList timers;
    QStringList caches;
    QStringList regimes;
    QStringList thresholds;
    std::vector<size_t> processes;
    std::map<bool, int> checked;
    const auto sanitized = std::ranges::count_if(run.results, &CaseResult::sanitized);
    for (const CaseResult& row : run.results) {
        if (row.status != Status::Pass || row.metrics.empty())
            continue;
        timers << row.timer;
        caches << row.cache;
        regimes << row.regime;
        ++checked[row.check != CheckState::Unchecked];
        processes.push_back(row.metrics.front().processes.size());
        for (const Metric& metric : row.metrics)
            if (metric.comparison && metric.comparison->threshold > 0)
                thresholds << text("{:g}%", 100 * metric.comparison->threshold);
    }
    if (processes.empty())
        return {};
    const auto [least, most] = std::ranges::minmax(processes);
    return {
        {"Threshold", distinct(thresholds) + (run.allowsInconclusive && !thresholds.isEmpty() ? "; inconclusive rows are allowed" : "")},
        {"Processes", least == most ? text("{} for each case", least) : text("{} to {} for each case", least, most)},
        {"Timer", distinct(timers)}, {"Cache", distinct(caches)}, {"Regime", distinct(regimes)},
        {"Output",
            joined(
                {checked[true] > 0 ? text("{} checked", checked[true]) : "", checked[false] > 0 ? text("{} unchecked", checked[false]) : "",
                    sanitized > 0 ? text("{} sanitized", sanitized) : ""},
                ", ")}};
}

} // namespace

Table counterTable(const Findings& findings)
{
    Table table{"Counters", {{"Benchmark", Kind::Name}, {"GPU", Kind::Name}}};
    QStringList units(std::ssize(table.columns));
    QHash<std::pair<QString, QString>, size_t> columns;
    const CaseResult* previous = nullptr;
    for (const Finding& finding : findings.all) {
        const CaseResult& row = *finding.row;
        if (std::exchange(previous, &row) == &row || row.status != Status::Pass || std::ranges::none_of(row.metrics, &Metric::counter))
            continue;
        std::vector<Cell>& cells = table.rows.emplace_back(std::vector<Cell>{{row.label()}, {finding.gpu}});
        for (const Metric& metric : row.metrics) {
            if (!metric.counter || !std::isfinite(metric.value()))
                continue;
            if (!columns.contains({metric.name, metric.unit})) {
                columns[{metric.name, metric.unit}] = table.columns.size();
                table.columns.push_back({metric.name, Kind::Figure});
                units << metric.unit;
            }
            cells.resize(table.columns.size());
            cells[columns[{metric.name, metric.unit}]] = counterCell(metric.value(), metric.unit);
        }
    }
    for (std::vector<Cell>& cells : table.rows)
        cells.resize(table.columns.size());

    std::vector<Cell> totals{{"Total"}, {}};
    for (size_t column = totals.size(); column < table.columns.size(); ++column)
        totals.push_back(totalOf(table, column, units[static_cast<qsizetype>(column)]));
    if (table.rows.size() > 1 && std::ranges::any_of(totals, [](const Cell& cell) { return cell.order.has_value(); }))
        table.rows.push_back(totals);
    return table;
}

Table machineTable(const Findings& findings)
{
    Table table{"Machines", {{"GPU", Kind::Name}, {"Device"}, {"Software"}, {"Host", Kind::Name}}};
    QSet<QStringList> seen;
    for (const Finding& finding : findings.all) {
        const Device& device = finding.row->device;
        const QStringList line{finding.gpu, device.name, deviceWords(device), device.machine};
        if ((finding.row->status == Status::Pass || !device.machine.isEmpty()) && !seen.contains(line)) {
            seen << line;
            table.rows.push_back({{line[0]}, {line[1]}, {line[2]}, {line[3]}});
        }
    }
    return withoutEmptyColumns(std::move(table));
}

Table rentTable(const std::vector<Rent>& rents)
{
    Table table{"Rented machines",
        {{"Target", Kind::Name}, {"Provider"}, {"Instance", Kind::Name}, {"Time", Kind::Figure}, {"Per hour", Kind::Figure},
            {"Cost", Kind::Figure}}};
    for (const Rent& rent : rents)
        table.rows.push_back({{rent.target}, {rent.provider}, {rent.instance},
            {remote::span(std::chrono::seconds(std::llround(rent.seconds))), Tone::Plain, rent.seconds},
            {remote::dollars(rent.dollarsPerHour), Tone::Plain, rent.dollarsPerHour},
            {remote::dollars(rent.dollars()), Tone::Plain, rent.dollars()}});
    return table;
}

std::vector<Fact> factsOf(const Run& run)
{
    double dollars = 0;
    for (const Rent& rent : run.rents)
        dollars += rent.dollars();
    std::vector<Fact> facts{{"Commit", joined({run.commit.label(), run.commit.subject}, ": ")}, {"Author", run.commit.author},
        {"Baseline",
            !run.comparison
                ? ""
                : run.comparison->baseline + (run.comparison->ranAgain ? ", run again and interleaved with this" : ", as it was stored")},
        {"Measured", run.started.isValid() ? run.started.toUTC().toString("yyyy-MM-dd hh:mm 'UTC'") : ""}, {"Run", run.id},
        {"Side by side", run.sideBySide.join("; ")}, {"Shard", run.shard ? text("{} of {}", run.shard->index, run.shard->count) : ""},
        {"Cost", run.rents.empty() ? "" : remote::dollars(dollars)}};
    std::ranges::move(methodOf(run), std::back_inserter(facts));
    std::erase_if(facts, [](const Fact& fact) { return fact.value.isEmpty(); });
    return facts;
}

QStringList changedSettingsOf(const Run& run)
{
    return run.comparison ? run.comparison->changedSettings : QStringList();
}

QStringList alertsOf(const Run& run)
{
    QStringList alerts;
    for (const Rent& rent : run.rents)
        if (!rent.problem.isEmpty())
            alerts << rent.problem;
    return alerts + changedSettingsOf(run);
}

} // namespace gpuci::report
