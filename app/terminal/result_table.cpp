#include "app/terminal/result_table.h"

#include "app/terminal/console.h"
#include "core/compare/ranking.h"
#include "core/report/units.h"
#include "core/stats/inference.h"
#include "remote/text.h"

namespace gpuci {
namespace {

using console::Tone;
using Cell = console::Table::Cell;
using Cells = std::vector<Cell>;

Cells& operator<<(Cells& cells, const Cells& more)
{
    cells.insert(cells.end(), more.begin(), more.end());
    return cells;
}

QString shown(const std::optional<double>& value, const QString& unit = {})
{
    return value ? numberText(*value) + unit : QString();
}

const QStringList figureHeadings{">Time", ">Spread", ">Min", ">Max", ">Bandwidth", ">Of peak", ">Compute"};

Cells figures(const CaseResult& row, const Metric& metric, bool verbose)
{
    const Samples values = metric.processValues();
    if (values.empty())
        return Cells(static_cast<size_t>(figureHeadings.size()));
    const double value = metric.value();
    Samples all;
    for (const Samples& samples : verbose ? metric.processes : std::vector<Samples>())
        all.insert(all.end(), samples.begin(), samples.end());
    const bool timed = metric.unit == "s";
    const double bandwidth = timed && row.bytes ? *row.bytes / value : 0;
    return {{formatValue(value, metric.unit)},
        {values.size() > 1 ? text("{:.2f}%", 100 * std::sqrt(stats::variance(values)) / std::abs(value)) : ""},
        {verbose ? formatValue(std::ranges::min(all), metric.unit) : ""}, {verbose ? formatValue(std::ranges::max(all), metric.unit) : ""},
        {bandwidth > 0 ? formatRate(bandwidth, "B") : ""},
        {bandwidth > 0 && row.device.peakBandwidth ? text("{:.0f}%", 100 * bandwidth / *row.device.peakBandwidth) : ""},
        {timed && row.flops ? formatRate(*row.flops / value, "FLOP") : ""}};
}

/// Its speed as a share of the yardstick's.
Cell relative(const Metric& metric)
{
    if (!metric.relative)
        return {};
    const auto [ratio, low, high] = *metric.relative;
    if (!low || !high || *low == *high)
        return {text("{:.1f}%", 100 / ratio)};
    const QString interval = *low > 0 ? text("{:.1f} to {:.1f}", 100 / *high, 100 / *low) : text("over {:.1f}", 100 / *high);
    return {text("{:.1f}% ({}{})", 100 / ratio, interval, *low <= 1 && 1 <= *high ? ", a tie" : "")};
}

Cell place(const Rank& rank)
{
    if (rank.place == 0)
        return {};
    return {rank.tied ? text("{} (tie)", rank.place) : rank.place == 1 ? "fastest" : QString::number(rank.place)};
}

const QStringList verdictHeadings{">Baseline", ">Change", "95% interval", ">Processes", "Verdict"};

Cells verdict(const Metric& metric)
{
    if (!metric.comparison)
        return Cells(static_cast<size_t>(verdictHeadings.size()));
    const Comparison& comparison = *metric.comparison;
    const Estimate change = comparison.change.value_or(Estimate());
    const bool measured = comparison.baselineValue.has_value();
    const Tone tone = std::array{
        Tone::Plain, Tone::Good, Tone::Bad, Tone::Doubtful, Tone::Doubtful, Tone::Faint}[static_cast<size_t>(comparison.verdict)];
    return {{measured ? formatValue(comparison.baselineValue.value_or(0), metric.unit) : ""}, {measured ? formatChange(change.value) : ""},
        {measured && change.low && change.high ? text("{} to {}", formatChange(*change.low), formatChange(*change.high)) : ""},
        {measured ? text("{}+{}", comparison.baselineProcesses.size(), metric.processes.size()) : ""},
        {nameOf(comparison.verdict).replace('_', ' ') + (comparison.identical ? " (identical code)" : ""), tone}};
}

const QStringList detailHeadings{
    "Arch", ">Registers", ">Spills", ">Shared", ">Occupancy", "Launch", "Timer", ">Floor", ">Clock", ">Compile"};

Cells details(const CaseResult& row)
{
    const Code& code = row.code;
    const Conditions last = row.conditions.empty() ? Conditions() : row.conditions.back();
    return {{row.device.backend == "opencl" ? "" : row.device.arch}, {shown(code.registers)}, {shown(code.spillBytes, " B")},
        {shown(code.sharedBytes, " B")}, {code.occupancy ? text("{:.0f}%", 100 * *code.occupancy) : ""}, {row.launch}, {row.timer},
        {last.floorSeconds ? formatValue(*last.floorSeconds, "s") : ""}, {shown(last.clockMhz, " MHz")},
        {!row.compileSeconds              ? ""
                : *row.compileSeconds > 0 ? text("{:.1f} s", *row.compileSeconds)
                                          : "cached"}};
}

} // namespace

QString statusWords(const CaseResult& row)
{
    return row.needsInput ? "needs arguments" : nameOf(row.status).replace('_', ' ');
}

void printResultTable(const Run& run, bool verbose)
{
    const std::vector<CaseResult>& rows = run.results;
    QStringList yardsticks;
    QStringList backends;
    for (const CaseResult& row : rows) {
        if (!row.yardstick.isEmpty() && row.status == Status::Pass)
            yardsticks << row.yardstick;
        if (row.status != Status::Skipped)
            backends << row.device.backend;
    }
    yardsticks.removeDuplicates();
    backends.removeDuplicates();
    const std::vector<Rank> rivals = rankRivals(rows);
    const std::vector<Rank> devices = rankDevices(rows);

    console::Table table(QStringList{"Benchmark", "Metric", "Target", "Back end", "Status"} + figureHeadings
        + QStringList{"Cache", "Check", "Speed of " + (yardsticks.size() == 1 ? yardsticks.first() : "yardstick"), "Rank", "GPU rank"}
        + verdictHeadings + detailHeadings);
    for (size_t i = 0; i < rows.size(); ++i) {
        const CaseResult& row = rows[i];
        if (row.status == Status::Skipped && !verbose)
            continue;
        const bool built = row.status == Status::Pass && row.metrics.empty();
        for (const Metric& metric : row.metrics.empty() || row.status != Status::Pass ? std::vector<Metric>(1) : row.metrics) {
            const bool timed = !metric.processes.empty();
            Cells cells{{row.label()}, {metric.name == "time" ? "" : metric.name}, {row.target},
                {backends.size() > 1 ? row.device.backend : ""},
                {built ? "built" : statusWords(row),
                    row.failed()                     ? Tone::Bad
                        : row.status == Status::Pass ? Tone::Good
                                                     : Tone::Faint}};
            cells << figures(row, metric, verbose)
                  << Cells{{timed ? row.cache : ""},
                         {timed ? checkNames[static_cast<qsizetype>(row.check)] : "",
                             row.check == CheckState::Unchecked ? Tone::Doubtful : Tone::Plain},
                         relative(metric), place(rivals[i]), place(devices[i])}
                  << verdict(metric) << (verbose || built ? details(row) : Cells(static_cast<size_t>(detailHeadings.size())));
            table.add(std::move(cells));
        }
    }
    table.print();
    console::say({});
}

} // namespace gpuci
