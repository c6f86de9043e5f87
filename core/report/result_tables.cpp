// The tables of tables.h that hold measurements and verdicts.

#include "core/compare/matching.h"
#include "core/format/units.h"
#include "core/format/wording.h"
#include "core/report/tables.h"
#include "remote/text.h"

#include <QSet>
#include <cmath>

namespace gpuci::report {
namespace {

using Kind = Column::Kind;

Cell figureCell(const Finding& finding)
{
    if (finding.metric == nullptr)
        return {figureWords(finding), toneOf(*finding.row)};
    return {figureWords(finding), Tone::Plain, finding.figure->value.value * conversionFactor(finding.metric->unit, "s").value_or(1)};
}

Cell baselineCell(const Finding& finding)
{
    const Comparison* comparison = finding.comparison();
    if (comparison == nullptr || !comparison->baselineValue)
        return {};
    const QString& unit = finding.metric->unit;
    return {formatValue(*comparison->baselineValue, unit) + (comparison->fixed ? " (fixed)" : ""), Tone::Plain,
        *comparison->baselineValue * conversionFactor(unit, "s").value_or(1)};
}

Cell changeCell(const Finding& finding)
{
    const Comparison* comparison = finding.comparison();
    if (comparison == nullptr || !comparison->change)
        return {};
    return {formatChange(comparison->judgedChange()->value), toneOf(comparison->verdict), worseningOf(finding.metric)};
}

Cell intervalCell(const Finding& finding)
{
    const Comparison* comparison = finding.comparison();
    if (comparison == nullptr || !comparison->change || !comparison->baselineValue)
        return {};
    return {intervalWords(*comparison->judgedChange()), Tone::Plain, worseningOf(finding.metric)};
}

QString why(const Finding& finding)
{
    const Comparison& comparison = *finding.comparison();
    const bool changed = comparison.verdict == Verdict::Slower || comparison.verdict == Verdict::Faster;
    const QString machine = machineWords(comparison);
    return joined({comparison.reason.isEmpty() ? "" : text("{}: {}", verdictWords(comparison.verdict), withoutFlags(comparison.reason)),
                      changed && finding.metric->better == Better::Higher ? "higher is better" : "", changed ? finding.entry.cause() : "",
                      machine.isEmpty() ? "" : "the machine differs: " + machine},
        "; ");
}

Cell number(const std::optional<double>& value, const QString& unit = {})
{
    return value ? Cell{numberText(std::round(*value)) + unit, Tone::Plain, value} : Cell{};
}

/// "before -> after" where the field differs from the baseline's, and otherwise what it is now.
Cell bothSides(const std::vector<Difference>& differences, const QString& field, const Cell& now)
{
    const auto found = std::ranges::find(differences, field, &Difference::field);
    if (found == differences.end())
        return now;
    return {text("{} -> {}", found->before, found->after), Tone::Plain, now.order};
}

Cell matrixCell(const Finding& finding, const Summary& summary)
{
    Cell cell = figureCell(finding);
    if (const std::optional<double> speed = summary.speedBesideReference(finding.entry))
        cell.text += ", " + formatSpeed(*speed);
    if (const Comparison* comparison = finding.comparison()) {
        const QString change = comparison->baselineValue ? changeCell(finding).text : "";
        const bool obvious = comparison->verdict == Verdict::Same && !change.isEmpty();
        cell.text += text(" ({})", joined({change, obvious ? "" : verdictWords(comparison->verdict)}, ", "));
        cell.tone = toneOf(comparison->verdict);
    }
    return cell;
}

QString standing(const Finding& finding)
{
    if (finding.row->status == Status::Cancelled)
        return "cancelled";
    if (finding.row->failed())
        return finding.row->failsRun() ? "failed" : finding.row->regressed ? "regressed" : "allowed to fail";
    if (finding.comparison() != nullptr)
        return verdictWords(finding.comparison()->verdict);
    return finding.row->status == Status::Pass ? "passed" : "skipped";
}

Cell spreadCell(const Figure& figure)
{
    return figure.spread ? Cell{text("{:.2f}%", 100 * *figure.spread), Tone::Plain, figure.spread} : Cell{};
}

Cell speedCell(const Figure& figure, const QString& relativeTo)
{
    return figure.speed ? Cell{text("{:.1f}% of {}", 100 * figure.speed->value, relativeTo), Tone::Plain, figure.speed->value} : Cell{};
}

} // namespace

QString figureWords(const Finding& finding)
{
    const Figure* figure = finding.entry.figure;
    QString value = figure != nullptr ? formatValue(figure->value.value, figure->metric->unit) : QString();
    if (finding.figure != nullptr)
        return value;
    return statusWords(*finding.row) + (value.isEmpty() ? "" : " at about " + value);
}

QString findingWords(const Finding& finding)
{
    const Comparison* comparison = finding.comparison();
    if (comparison == nullptr)
        return joined({figureWords(finding), tellingLine(finding.row->error)}, ": ");
    QString words = text("{}: {}", verdictWords(*comparison), figureWords(finding));
    if (comparison->baselineValue && comparison->change)
        words += text(" against {}, {}", baselineCell(finding).text, changeCell(finding).text);
    if (const QString interval = intervalCell(finding).text; !interval.isEmpty())
        words += text(" ({})", interval);
    return joined({words, comparison->reason.isEmpty() ? why(finding) : comparison->reason}, "; ");
}

Table gpuTable(const Findings& findings)
{
    Table table{"Verdict by GPU", {{"GPU", Kind::Name}, {"Result"}, {"Device"}}};
    for (const std::vector<Finding>& ofGpu : groupBy(findings.worstFirst, &Finding::gpu)) {
        QStringList counts;
        for (const std::vector<Finding>& alike : groupBy(ofGpu, standing)) {
            const Comparison* gravest = alike.front().comparison();
            counts << text("{} {}", alike.size(), standing(alike.front()))
                    + (gravest != nullptr && gravest->verdict == Verdict::Slower ? text(" (worst {})", changeCell(alike.front()).text)
                                                                                 : "");
        }
        const Finding& worst = ofGpu.front();
        const Comparison* comparison = worst.comparison();
        const auto measured = std::ranges::find(ofGpu, Status::Pass, [](const Finding& each) { return each.row->status; });
        table.rows.push_back({{worst.gpu}, {counts.join(", "), comparison != nullptr ? toneOf(comparison->verdict) : toneOf(*worst.row)},
            {(measured != ofGpu.end() ? *measured : worst).row->device.name}});
    }
    if (table.rows.size() == 1 || (!findings.run.comparison && findings.outcome.code == ExitCode::Passed))
        table.rows.clear();
    return table;
}

Table changeTable(const QString& title, const std::vector<Finding>& findings)
{
    Table table{title,
        {{"Benchmark", Kind::Name}, {"GPU", Kind::Name}, {"Change", Kind::Figure}, {"95% interval", Kind::Figure}, {"Before", Kind::Figure},
            {"Now", Kind::Figure}, {"Why"}}};
    for (const Finding& each : findings)
        table.rows.push_back(
            {{each.name}, {each.gpu}, changeCell(each), intervalCell(each), baselineCell(each), figureCell(each), {why(each)}});
    return withoutEmptyColumns(std::move(table));
}

Table failureTable(const Findings& findings)
{
    Table table{"Failed", {{"Benchmark", Kind::Name}, {"GPU", Kind::Name}, {"Status"}, {"Error", Kind::Name}}};
    for (const Finding& each : findings.failed)
        table.rows.push_back({{each.name}, {each.gpu}, figureCell(each), {tellingLine(each.row->error)}});
    return withoutEmptyColumns(std::move(table));
}

Table codeTable(const std::vector<Finding>& findings)
{
    Table table{"Registers and memory",
        {{"Benchmark", Kind::Name}, {"GPU", Kind::Name}, {"Registers", Kind::Figure}, {"Spills", Kind::Figure},
            {"Shared memory", Kind::Figure}, {"Flags", Kind::Name}}};
    QSet<const CaseResult*> seen;
    for (const Finding& each : findings) {
        const Code& code = each.row->code;
        if (seen.contains(each.row) || (!code.registers && code.flags.isEmpty()))
            continue;
        seen << each.row;
        const std::vector<Difference> old = each.comparison() != nullptr ? each.comparison()->differences
            : each.row->counterpart                                      ? differencesFromCounterpart(*each.row)
                                                                         : std::vector<Difference>();
        table.rows.push_back({{each.row->label()}, {each.gpu}, bothSides(old, "registers", number(code.registers)),
            bothSides(old, "spills", number(code.spillBytes, " B")), bothSides(old, "shared memory", number(code.sharedBytes, " B")),
            bothSides(old, "flags", {code.flags})});
    }
    return withoutEmptyColumns(std::move(table));
}

std::vector<Table> matrixTables(const Findings& findings, size_t mostGpus)
{
    std::vector<Table> tables;
    QHash<QString, size_t> gpus;
    for (const Finding& finding : findings.all) {
        if (finding.row->status == Status::Skipped || gpus.contains(finding.gpu))
            continue;
        const auto position = static_cast<size_t>(gpus.size());
        if (position % mostGpus == 0)
            tables.push_back({"Case by GPU", {{"Benchmark", Kind::Name}}});
        tables.back().columns.push_back({finding.gpu, Kind::Figure});
        gpus[finding.gpu] = position;
    }
    std::vector<QHash<QString, size_t>> lines(tables.size());
    for (const Finding& finding : findings.all) {
        if (finding.row->status == Status::Skipped)
            continue;
        const size_t position = gpus[finding.gpu];
        Table& table = tables[position / mostGpus];
        QHash<QString, size_t>& known = lines[position / mostGpus];
        if (!known.contains(finding.name)) {
            known[finding.name] = table.rows.size();
            table.rows.emplace_back(table.columns.size()).front().text = finding.name;
        }
        table.rows[known[finding.name]][1 + (position % mostGpus)] = matrixCell(finding, findings.summary);
    }
    return tables;
}

Table resultTable(const Findings& findings)
{
    Table table{"All results",
        {{"Benchmark", Kind::Name}, {"GPU", Kind::Name}, {"Result", Kind::Figure}, {"Spread", Kind::Figure}, {"To launch", Kind::Figure},
            {"Processes", Kind::Figure}, {"Change", Kind::Figure}, {"95% interval", Kind::Figure}, {"Verdict"}, {"Bandwidth", Kind::Figure},
            {"Compute", Kind::Figure}, {"Speed", Kind::Figure}, {"Check"}, {"Cache"}, {"Regime"}}};
    std::vector<Finding> listed = findings.all;
    std::ranges::stable_partition(listed, [](const Finding& each) { return each.row->status != Status::Skipped; });
    for (const Finding& each : listed) {
        const CaseResult& row = *each.row;
        if (!each.figure || each.figure->processValues.empty()) {
            table.rows.emplace_back(std::vector<Cell>{{each.name}, {each.gpu}, figureCell(each)}).resize(table.columns.size());
            continue;
        }
        const Figure& figure = *each.figure;
        const Comparison* comparison = each.comparison();
        table.rows.push_back({{each.name}, {each.gpu}, figureCell(each), spreadCell(figure),
            {figure.launchSeconds ? formatValue(*figure.launchSeconds, "s") : ""}, number(static_cast<double>(figure.processValues.size())),
            changeCell(each), intervalCell(each),
            comparison != nullptr ? Cell{verdictWords(comparison->verdict), toneOf(comparison->verdict)} : Cell{},
            rateCell(figure.bandwidth, "B"), rateCell(figure.compute, "FLOP"), speedCell(figure, row.relativeTo), {checkWords(row)},
            {row.cache}, {regimeWords(row)}});
    }
    return withoutEmptyColumns(std::move(table));
}

} // namespace gpuci::report
