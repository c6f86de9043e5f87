#include "views/plots/samples_chart.h"

#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"
#include "views/theme/theme.h"

namespace gpuci::views {
namespace {

/// A process's stretch of the x axis.
struct Stretch {
    size_t process;
    Extent x;
    const Conditions* conditions;
};

std::vector<Stretch> stretchesOf(const Entry& entry)
{
    const std::vector<Samples>& processes = entry.figure->metric->processes;
    const std::vector<Conditions>& conditions = entry.row->result->conditions;
    std::vector<Stretch> stretches;
    double start = 0.5;
    for (size_t i = 0; i < processes.size(); ++i) {
        const double end = start + static_cast<double>(processes[i].size());
        if (end > start)
            stretches.push_back({i, {start, end}, conditions.size() == processes.size() ? &conditions[i] : nullptr});
        start = end;
    }
    return stretches;
}

QStringList troublesOf(const Conditions* conditions)
{
    QStringList troubles;
    if (conditions != nullptr && !conditions->throttling.isEmpty())
        troubles << "throttled";
    if (conditions != nullptr && conditions->foreignProcesses > 0)
        troubles << "disturbed";
    if (conditions != nullptr && !conditions->settled)
        troubles << "unsettled";
    return troubles;
}

QString processWords(const Stretch& stretch, const QString& value)
{
    QStringList facts{text("Process {}: {}", stretch.process + 1, value)};
    if (const Conditions* conditions = stretch.conditions) {
        if (conditions->clockMhz)
            facts << text("{:.0f} MHz", *conditions->clockMhz);
        if (conditions->celsius)
            facts << text("{:.0f} °C", *conditions->celsius);
        if (conditions->warmupRuns > 0)
            facts << counted(conditions->warmupRuns, "warm-up run");
    }
    return (facts + troublesOf(stretch.conditions)).join(", ");
}

void addProcesses(Chart& chart, const Entry& entry, const Look& look)
{
    const std::vector<Stretch> stretches = stretchesOf(entry);
    const QColor colour = look.of(entry.row->gpu).colour;
    Extent clocks;
    for (size_t i = 0; i < stretches.size(); ++i) {
        const Stretch& stretch = stretches[i];
        const double value = entry.figure->processValues[i];
        const QStringList troubles = troublesOf(stretch.conditions);
        const QColor doubt = toneColour(Tone::Doubtful, look.palette);
        const Patch band{.x = stretch.x,
            .fill = !troubles.isEmpty() ? withAlpha(doubt, 0.12) : withAlpha(look.ink(), i % 2 == 1 ? 0.04 : 0),
            .hint = {processWords(stretch, formatValue(value, entry.figure->metric->unit))}};
        chart.patches.push_back(band);
        if (i > 0)
            chart.rules.push_back(upright(stretch.x.low, QPen(withAlpha(look.ink(), 0.25), 1)));
        chart.rules.push_back(level(value, QPen(look.ink(), 1.6), stretch.x));
        if (stretches.size() <= 12 || !troubles.isEmpty())
            chart.labels.push_back({{stretch.x.low, HUGE_VAL},
                (QStringList{text("{}{}", stretches.size() <= 8 ? "process " : "", stretch.process + 1)} + troubles).join(", "),
                troubles.isEmpty() ? toneColour(Tone::Faint, look.palette) : doubt});
        if (stretch.conditions != nullptr && stretch.conditions->clockMhz) {
            const double clock = *stretch.conditions->clockMhz;
            clocks.include(clock);
            chart.patches.emplace_back(band).panel = Panel::Lower;
            chart.rules.emplace_back(level(clock, QPen(colour, 2), stretch.x)).panel = Panel::Lower;
        }
    }
    if (!clocks.empty())
        chart.lower = Axis{.title = "Clock (MHz)", .range = clocks.padded(0.35, 0.08), .fixed = true};
}

} // namespace

Chart samplesChart(const Entry& entry, bool outliers, const Look& look)
{
    if (entry.figure == nullptr)
        return unmeasured(*entry.row);
    const Metric& metric = *entry.figure->metric;
    const auto count = static_cast<double>(entry.figure->samples);
    Chart chart{text("{} on {}", entry.label(), entry.row->gpu.name())};
    chart.x = {.title = "Sample, in the order taken", .range = {0.5, count + 0.5}};
    for (int i = 1; count <= 12 && i <= count; ++i)
        chart.x.ticks.push_back({static_cast<double>(i), QString::number(i)});

    const QColor colour = look.of(entry.row->gpu).colour;
    Trace dots{.swatch = {withAlpha(colour, count > 300 ? 0.65 : 0.9), Marker::Dot},
        .markerSize = count > 2000 ? 2.5
            : count > 100          ? 4
                                   : 7};
    dots.points.reserve(entry.figure->samples);
    for (const Samples& samples : metric.processes)
        for (const double sample : samples)
            dots.points.emplace_back(static_cast<double>(dots.points.size() + 1), sample);
    dots.hint = [&metric, keep = entry.row->result](size_t i) {
        size_t process = 0;
        for (; i >= metric.processes[process].size(); ++process)
            i -= metric.processes[process].size();
        return Hint{text("{}\nSample {} of process {}", formatValue(metric.processes[process][i], metric.unit), i + 1, process + 1)};
    };
    chart.traces.push_back(std::move(dots));
    chart.legend = {{{colour, Marker::Dot}, "sample"}, {{look.ink(), Marker::None, Qt::SolidLine}, "each process's figure"}};
    addProcesses(chart, entry, look);

    const auto values = entry.figure->distribution();
    Extent range = outliers ? Extent{values->quantile(0), values->quantile(1)} : values->bulk();
    const Comparison* comparison = entry.comparison();
    const auto addLevel = [&](const std::optional<double>& value, const QString& name, Qt::PenStyle line) {
        if (!value)
            return;
        range.include(*value);
        chart.rules.push_back(level(*value, QPen(toneColour(Tone::Faint, look.palette), 1.4, line)));
        chart.legend.push_back(
            {{toneColour(Tone::Faint, look.palette), Marker::None, line}, name + ' ' + formatValue(*value, metric.unit)});
    };
    addLevel(comparison != nullptr && !comparison->fixed ? comparison->baselineValue : std::nullopt, "baseline", Qt::DashLine);
    addLevel(metric.reference, "reference", Qt::DashDotLine);
    chart.y = axisFor(metric);
    chart.y.range = range.padded(0.08, 0.002);
    chart.y.range.high += chart.y.range.width() * 0.06; // for the processes' names
    if (const size_t beyond = values->count() - values->countWithin(chart.y.range); beyond > 0)
        chart.caption = text("{} beyond the axis; the samples range from {} to {}", counted(static_cast<qsizetype>(beyond), "far outlier"),
            formatValue(values->quantile(0), metric.unit), formatValue(values->quantile(1), metric.unit));
    return chart;
}

} // namespace gpuci::views
