#include "app/terminal/result_table.h"

#include "app/terminal/console.h"
#include "core/format/units.h"
#include "remote/text.h"

#include "core/format/wording.h"
#include <map>

namespace gpuci {
namespace {

using console::Cell;
using console::Tone;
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

const QStringList figureHeadings{">Time", ">Spread", ">To launch", ">Min", ">Max", ">Bandwidth", ">Of peak", ">Compute", ">Of limit"};

Cells figures(const CaseResult& row, const Figure& figure, bool verbose)
{
    const QString& unit = figure.metric->unit;
    Samples all;
    for (const Samples& samples : verbose ? figure.metric->processes : std::vector<Samples>())
        all.insert(all.end(), samples.begin(), samples.end());
    // The data sheet's peak stands in where no ceiling was measured.
    const std::optional<Placement>& place = figure.roofline;
    const bool ofPeak = (verbose || !place) && figure.bandwidth && row.device.peakBandwidth > 0;
    return {{(row.partial() ? "≈ " : "") + formatValue(figure.value.value, unit)},
        {figure.spread ? text("{:.2f}%", 100 * *figure.spread) : ""}, {figure.launchSeconds ? formatValue(*figure.launchSeconds, "s") : ""},
        {verbose ? formatValue(std::ranges::min(all), unit) : ""}, {verbose ? formatValue(std::ranges::max(all), unit) : ""},
        report::rateCell(figure.bandwidth, "B"), {ofPeak ? formatShare(*figure.bandwidth / *row.device.peakBandwidth) : ""},
        report::rateCell(figure.compute, "FLOP"), {place ? formatShare(place->share) + (verbose ? " of " + place->roofName() : "") : ""}};
}

/// Its speed over that of the `relative_to` variant. Kernels are quoted as a share of a library's speed, programs as a speed-up.
Cell relative(const Figure& figure, bool asFactor)
{
    if (!figure.speed)
        return {};
    const auto [speed, low, high] = *figure.speed;
    const auto shown = [&](double factor) { return asFactor ? text("{:.2f}", factor) : text("{:.1f}", 100 * factor); };
    const QString words = shown(speed) + (asFactor ? "x" : "%");
    const Estimate& ratio = *figure.metric->relative;
    if (!ratio.low || !ratio.high || ratio.low == ratio.high)
        return {words};
    const QString interval = low && high ? text("{} to {}", shown(*low), shown(*high)) : "over " + shown(1 / *ratio.high);
    return {text("{} ({}{})", words, interval, isTie(ratio) ? ", a tie" : "")};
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
    const Estimate change = comparison.judgedChange().value_or(Estimate());
    const bool measured = comparison.baselineValue.has_value();
    const QString before = comparison.fixed ? QString() : text("{}+", comparison.baselineProcesses.size());
    return {{measured ? formatValue(comparison.baselineValue.value_or(0), metric.unit) + (comparison.fixed ? " (fixed)" : "") : ""},
        {measured ? formatChange(change.value) : ""}, {measured ? intervalWords(change) : ""},
        {measured ? before + QString::number(metric.processes.size()) : ""},
        {verdictWords(comparison), report::toneOf(comparison.verdict)}};
}

const QStringList detailHeadings{
    "Arch", ">Registers", ">Spills", ">Shared", ">Occupancy", "Launch", "Timer", ">Floor", ">Clock", ">Compile"};

Cells details(const CaseResult& row)
{
    const Code& code = row.code;
    const Conditions last = row.conditions.empty() ? Conditions() : row.conditions.back();
    return {{code.arch}, {shown(code.registers)}, {shown(code.spillBytes, " B")}, {shown(code.sharedBytes, " B")},
        {code.occupancy ? formatShare(*code.occupancy) : ""}, {row.launch}, {row.timerWithMode()},
        {last.floorSeconds ? formatValue(*last.floorSeconds, "s") : ""}, {shown(last.clockMhz, " MHz")},
        {!row.compileSeconds              ? ""
                : *row.compileSeconds > 0 ? text("{:.1f} s", *row.compileSeconds)
                                          : "cached"}};
}

Cell status(const CaseResult& row)
{
    return {statusWords(row), row.status == Status::Pass ? Tone::Good : report::toneOf(row)};
}

} // namespace

void printResultTable(const Summary& summary, bool verbose)
{
    QStringList relativeTo;
    QStringList backends;
    QStringList figureNames = figureHeadings;
    for (const CaseResult& row : summary.run().results) {
        if (!row.relativeTo.isEmpty() && row.status == Status::Pass)
            relativeTo << row.relativeTo;
        if (row.status != Status::Skipped)
            backends << row.device.backend;
        if (std::ranges::any_of(row.metrics, [](const Metric& metric) { return !metric.counter && !conversionFactor(metric.unit, "s"); }))
            figureNames.first() = ">Value";
    }
    relativeTo.removeDuplicates();
    backends.removeDuplicates();

    const GpuComparison& gpus = summary.gpuComparison();
    console::Table table(QStringList{"Benchmark", "Metric", "Target", "Back end", "Status"} + figureNames
        + QStringList{"Cache", "Regime", "Check",
            (backends == QStringList{"program"} ? "Speed-up over " : "Speed of ")
                + (relativeTo.size() == 1 ? relativeTo.first() : "relative_to"),
            "Rank", "GPU rank", gpus.gpus.empty() ? "" : ">Speed beside " + gpus.reference().name}
        + verdictHeadings + detailHeadings);
    const auto blank = [](const QStringList& headings) { return Cells(static_cast<size_t>(headings.size())); };
    const auto isShown = [](const Figure& each) { return !each.metric->counter; };
    for (const auto& [entry, figure] : withoutCounters(summary.entries())) {
        const CaseResult& row = *entry->result;
        if (row.status == Status::Skipped && !verbose)
            continue;
        const bool built = row.builtOnly();
        const bool ran = row.status == Status::Pass && !built;
        const bool named = figure != nullptr && (figure->metric->name != "time" || std::ranges::count_if(entry->figures, isShown) > 1);
        const bool ranked = figure != nullptr && figure == &*std::ranges::find_if(entry->figures, isShown); // by its first metric
        const std::optional<double> beside = summary.speedBesideReference({entry, figure});
        Cells cells{{entry->label}, {named ? figure->metric->name : ""}, {row.target}, {backends.size() > 1 ? row.device.backend : ""},
            status(row)};
        cells << (figure != nullptr ? figures(row, *figure, verbose) : blank(figureHeadings))
              << Cells{{ran ? row.cache : ""}, {ran && (row.device.gpu || row.sustained()) ? regimeWords(row) : ""},
                     {ran ? checkWords(row) : "", row.check == CheckState::Unchecked ? Tone::Doubtful : Tone::Plain},
                     figure != nullptr ? relative(*figure, row.isProgram()) : Cell(), ranked ? place(entry->amongRivals) : Cell(),
                     ranked ? place(entry->amongGpus) : Cell(), {beside ? formatSpeed(*beside) : ""}}
              << (figure != nullptr ? verdict(*figure->metric) : blank(verdictHeadings))
              << (verbose || built ? details(row) : blank(detailHeadings));
        table.add(std::move(cells));
    }
    table.print();
    console::say({});
}

void printSlowest(const Run& run, int count)
{
    std::multimap<double, const CaseResult*, std::greater<>> slowest;
    for (const CaseResult& row : run.results)
        if (row.elapsedSeconds)
            slowest.emplace(*row.elapsedSeconds, &row);
    if (count <= 0 || slowest.empty())
        return;
    console::Table table({"Slowest cases", "Target", "Status", ">Took"});
    for (auto entry = slowest.begin(); entry != slowest.end() && count-- > 0; ++entry)
        table.add({{entry->second->label()}, {entry->second->target}, status(*entry->second), {formatValue(entry->first, "s")}});
    table.print();
    console::say({});
}

} // namespace gpuci
