#include "views/results/tabs/overview_columns.h"

#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"
#include "views/plots/changes_chart.h"

#include <QSet>

namespace gpuci::views {
namespace {

using Kind = Column::Kind;

QString placeWords(const Rank& rank, const Entry& entry)
{
    if (rank.place == 0 || entry.row->provisional || entry.figure != entry.row->figures.data())
        return {};
    return rank.tied                   ? text("{} (tie)", rank.place)
        : rank.place > 1               ? QString::number(rank.place)
        : entry.metricName() == "time" ? "fastest"
                                       : "best";
}

/// Without ceilings to tell: above 10 operations a byte, a kernel is seldom bound by memory.
bool boundByCompute(const Figure& figure)
{
    if (figure.roofline)
        return figure.roofline->roof == Roof::Compute;
    return figure.compute && (!figure.bandwidth || *figure.compute > 10 * *figure.bandwidth);
}

double throughputOf(const Figure& figure)
{
    if (figure.roofline)
        return figure.roofline->share * figure.roofline->ceiling;
    return (boundByCompute(figure) ? figure.compute : figure.bandwidth).value_or(0);
}

/// What the bars are a share of: the largest in the narrowest group that gives most of them company.
class Scales {
public:
    explicit Scales(const Summary& summary)
    {
        for (const Group group : {Group::Case, Group::Benchmark, Group::Run}) {
            m_group = group;
            m_largest.clear();
            qsizetype bars = 0;
            for (const Entry& entry : summary.worstFirst()) {
                if (entry.figure == nullptr)
                    continue;
                Largest& largest = m_largest[keyOf(entry)];
                largest.value = std::max(largest.value, std::abs(entry.figure->value.value));
                largest.throughput = std::max(largest.throughput, throughputOf(*entry.figure));
                ++bars;
            }
            if (4 * m_largest.size() <= 3 * bars)
                break;
        }
    }

    QString meaning() const
    {
        return text(
            "Bars compare {}.", std::array{"each case's GPUs", "each benchmark's cases", "all results"}[static_cast<size_t>(m_group)]);
    }
    double value(const Entry& entry) const { return shareOf(std::abs(entry.figure->value.value), m_largest[keyOf(entry)].value); }
    double throughput(const Entry& entry) const { return shareOf(throughputOf(*entry.figure), m_largest[keyOf(entry)].throughput); }

private:
    enum class Group { Case, Benchmark, Run };
    struct Largest {
        double value = 0;
        double throughput = 0;
    };

    static double shareOf(double part, double whole) { return whole > 0 ? part / whole : 0; }
    std::pair<QString, QString> keyOf(const Entry& entry) const
    {
        const Row& row = *entry.row;
        return {m_group == Group::Case        ? row.caseId.key()
                : m_group == Group::Benchmark ? row.result->benchmark
                                              : entry.figure->metric->unit,
            entry.metricName()};
    }

    Group m_group = Group::Case;
    QHash<std::pair<QString, QString>, Largest> m_largest;
};

double orderOfValue(const Entry& entry)
{
    const QString& unit = entry.figure->metric->unit;
    return entry.figure->value.value * (unit == "s" ? 1 : conversionFactor(unit, "s").value_or(1));
}

Cell valueCell(const Entry& entry, const Scales& scales, const Look& look)
{
    const Figure& figure = *entry.figure;
    const QString& unit = figure.metric->unit;
    return {.text = (entry.row->provisional ? "≈ " : "") + formatValue(figure.value.value, unit),
        .order = orderOfValue(entry),
        .tone = entry.row->provisional ? Tone::Faint : Tone::Plain,
        .detail = figure.spread ? text("±{:.{}f}%", 100 * *figure.spread, figure.spread < 0.00095 ? 2 : 1) : QString(),
        .bar = scales.value(entry),
        .swatch = look.of(entry.row->gpu)};
}

Cell throughputCell(const Entry& entry, const Scales& scales, const Look& look)
{
    const Figure& figure = *entry.figure;
    const double rate = throughputOf(figure);
    if (rate == 0)
        return {};
    const double peak = figure.roofline ? figure.roofline->ceiling
        : boundByCompute(figure)        ? 0
                                        : entry.row->result->device.peakBandwidth.value_or(0);
    return {.text = formatRate(rate, boundByCompute(figure) ? "FLOP" : "B"),
        .order = rate,
        .detail = peak > 0 ? formatShare(rate / peak) : QString(),
        .bar = scales.throughput(entry),
        .swatch = look.of(entry.row->gpu)};
}

Cell changeCell(const Entry& entry)
{
    const Comparison* comparison = entry.comparison();
    if (comparison == nullptr || !comparison->change || !comparison->baselineValue)
        return {};
    return {formatChange(comparison->judgedChange()->value), entry.worsening(),
        comparison->verdict == Verdict::Same ? Tone::Faint : toneOf(comparison->verdict)};
}

Cell checkCell(const Entry& entry)
{
    const CaseResult& result = *entry.row->result;
    return {checkWords(result), {}, result.check == CheckState::Unchecked ? Tone::Doubtful : Tone::Plain};
}

Cell nameCell(const Entry& entry, bool withDoubts)
{
    const bool doubtful = withDoubts && !entry.row->qualityWarnings.isEmpty();
    return {(doubtful ? toneSign(Tone::Doubtful) + ' ' : QString()) + entry.label(), {},
        doubtful                                           ? Tone::Doubtful
            : entry.row->result->status == Status::Skipped ? Tone::Faint
                                                           : Tone::Plain};
}

Cell ratioCell(const Rivalry& rivalry)
{
    const std::optional<double> ratio = ratioOf(rivalry);
    return ratio ? Cell{formatSpeed(*ratio), ratio, rivalry.ours == rivalry.reference ? Tone::Faint : Tone::Plain} : Cell();
}

QString ratioWords(const Rivalry& rivalry, const QString& reference)
{
    if (rivalry.ours.figure == nullptr || rivalry.ours == rivalry.reference)
        return {};
    const std::optional<Speed> speed = speedOf(rivalry);
    return speed
        ? joined({text("{} the speed of {}", formatSpeed(speed->ratio.value), reference), intervalWords(*speed)}, ", 95% interval ")
        : text("Not compared with {}: {}", reference, rivalry.obstacle());
}

/// By more than noise, and by more than the smallest change that counts.
bool leadsClearly(const Grid& grid, size_t item, const Entry& entry)
{
    if (entry.row->amongGpus.place != 1 || entry.row->amongGpus.tied || entry.figure != entry.row->figures.data())
        return false;
    return std::ranges::all_of(std::span(grid.entries).subspan(item * grid.width, grid.width),
        [&](const Entry& other) { return other == entry || other.figure == nullptr || ratioOf({entry, other}) > 1 + defaultThreshold; });
}

QString tipOf(const Entry& entry)
{
    const Row& row = *entry.row;
    QStringList lines{text("{} on {}", entry.label(), row.gpu.fullName())};
    if (const Figure* figure = entry.figure) {
        const auto shown = [&](const std::optional<double>& value) { return formatValue(value.value_or(0), figure->metric->unit); };
        lines << shown(figure->value.value)
                + (figure->value.low ? text(" (95% interval {} to {})", shown(figure->value.low), shown(figure->value.high)) : "")
              << (figure->bandwidth ? formatRate(*figure->bandwidth, "B") : "")
              << (figure->compute ? formatRate(*figure->compute, "FLOP") : "") << (figure->roofline ? figure->roofline->words() : "");
        if (const QString place = placeWords(row.amongGpus, entry); !place.isEmpty())
            lines << "Among the GPUs: " + place;
    }
    if (const Comparison* comparison = entry.comparison())
        lines << verdictWords(*comparison) << changeWords(entry) << entry.cause() << withoutFlags(comparison->reason);
    lines << row.qualityWarnings << row.result->error.section('\n', 0, 5).left(600);
    lines.removeAll({});
    return lines.join('\n');
}

} // namespace

Entry Grid::first(size_t item) const
{
    return std::ranges::max(std::span(entries).subspan(item * width, width), {},
        [](const Entry& each) { return std::pair(each.figure != nullptr, each.row != nullptr); });
}

Grid sideBySide(const Summary& summary, const std::vector<Entry>& entries)
{
    Grid grid{{}, summary.gpus().size()};
    QSet<std::pair<CaseId, QString>> seen;
    for (const Entry& entry : entries) {
        const std::vector<const Row*> rows = summary.sameCase(*entry.row);
        // A row without figures stands beside the others' first metric.
        const auto measured = std::ranges::find_if(rows, [](const Row* row) { return !row->figures.empty(); });
        const QString metric =
            entry.figure != nullptr || measured == rows.end() ? entry.metricName() : (*measured)->figures.front().metric->name;
        if (seen.contains({entry.row->caseId, metric}))
            continue;
        seen.insert({entry.row->caseId, metric});
        const size_t start = grid.entries.size();
        grid.entries.resize(start + grid.width);
        for (const Row* row : rows) {
            Entry& cell = grid.entries[start + static_cast<size_t>(std::ranges::find(summary.gpus(), row->gpu) - summary.gpus().begin())];
            if (const Figure* figure = row->figure(metric); cell.figure == nullptr && (figure != nullptr || row->figures.empty()))
                cell = {row, figure};
        }
    }
    return grid;
}

Cell outcomeCell(const Entry& entry)
{
    const CaseResult& result = *entry.row->result;
    if (result.status != Status::Pass) {
        const Tone tone = toneOf(result);
        return {.text = toneSign(tone) + ' ' + statusWords(result), .tone = tone, .strong = tone == Tone::Bad};
    }
    if (entry.row->provisional)
        return {"… provisional", {}, Tone::Faint};
    if (const Comparison* comparison = entry.comparison())
        return {.text = signedVerdict(*comparison), .tone = toneOf(comparison->verdict), .strong = comparison->verdict == Verdict::Slower};
    if (entry.figure != nullptr && entry.figure->metric->counter)
        return {"counter", {}, Tone::Faint};
    return {toneSign(Tone::Good) + ' ' + statusWords(result), {}, Tone::Good};
}

std::vector<Column> listColumns(const Summary& summary, const GpuComparison& gpus, const Grid& grid, const Look& look)
{
    const auto scales = std::make_shared<const Scales>(summary);
    const auto any = [&](auto&& holds) {
        return std::ranges::any_of(summary.worstFirst(), [&](const Entry& entry) { return entry.figure != nullptr && holds(entry); });
    };
    std::vector<Column> columns;
    const auto add = [&](const QString& heading, Kind kind, const QString& help, std::function<Cell(const Entry&)> cell,
                         bool measured = true) {
        columns.push_back({heading, kind,
            [&grid, measured, cell = std::move(cell)](
                size_t item) { return measured && !grid.at(item).figure ? Cell() : cell(grid.at(item)); },
            help, [&grid](size_t item) { return tipOf(grid.at(item)); }});
    };
    add(
        "Benchmark", Kind::Name, "A third click on a heading brings back the worst first.",
        [](const Entry& each) { return nameCell(each, true); }, false);
    add(
        "GPU", Kind::Name, {},
        [look](const Entry& each) {
            return Cell{.text = each.row->gpu.name(), .detail = each.row->gpu.detail(), .swatch = look.of(each.row->gpu)};
        },
        false);
    columns.back().spare = summary.gpus().size() == 1 ? 6 : 0;
    add(any([](const Entry& each) { return each.metricName() != "time"; }) ? "Value" : "Time", Kind::Bar,
        "The mean over the processes, and the spread between them. " + scales->meaning(),
        [scales, look](const Entry& each) { return valueCell(each, *scales, look); });
    columns.back().order = [&grid](
                               size_t item) { return grid.at(item).figure ? std::optional(orderOfValue(grid.at(item))) : std::nullopt; };
    if (any([](const Entry& each) { return each.figure->launchSeconds.has_value(); })) {
        add("To launch", Kind::Number, "What Python takes on the host to queue one run. It is no part of the time.", [](const Entry& each) {
            const std::optional<double>& seconds = each.figure->launchSeconds;
            return seconds ? Cell{formatValue(*seconds, "s"), seconds} : Cell();
        });
        columns.back().spare = 3;
    }
    if (!gpus.gpus.empty()) {
        const GpuScore& reference = gpus.reference();
        add("GPU speed", Kind::Number, text("How many times as fast as the same case on {}.", reference.name),
            [&summary, gpu = reference.gpu](const Entry& each) { return ratioCell(summary.rivalry(each, gpu)); });
        columns.back().tip = [&summary, &grid, gpu = reference.gpu, name = reference.name](
                                 size_t item) { return ratioWords(summary.rivalry(grid.at(item), gpu), name); };
        columns.back().spare = 1;
    }
    if (any([](const Entry& each) { return throughputOf(*each.figure) > 0; })) {
        add("Throughput", Kind::Bar,
            "Bandwidth or compute, whichever bounds it, with its share of the GPU's measured ceiling or else of its nominal peak.",
            [scales, look](const Entry& each) { return throughputCell(each, *scales, look); });
        columns.back().spare = 5;
    }
    const bool judged = any([](const Entry& each) { return each.comparison() != nullptr; });
    if (judged)
        add("Change", Kind::Number, "From the baseline or the fixed reference.", changeCell);
    add(judged ? "Verdict" : "Status", Kind::Words, {}, outcomeCell, false);
    add("Check", Kind::Words, "Whether its output was compared with a reference.", checkCell);
    columns.back().spare = 2;
    if (any([](const Entry& each) { return each.figure->speed.has_value(); }))
        add("Speed", Kind::Number, "As a share of the relative_to variant's.", [](const Entry& each) {
            return each.figure->speed ? Cell{text("{:.1f}%", 100 * each.figure->speed->value), each.figure->speed->value} : Cell();
        });
    if (any([](const Entry& each) { return each.row->amongRivals.place > 0; }))
        add("Rank", Kind::Words,
            "Among the variants that solve the same problem on that GPU. Those shown to be close are tied, and those that noise could swap "
            "have no rank.",
            [](const Entry& each) {
                const QString words = placeWords(each.row->amongRivals, each);
                return words.isEmpty() ? Cell() : Cell{words, each.row->amongRivals.place};
            });
    for (Column& column : columns)
        column.spare = column.heading == "Rank" ? 4 : column.heading == "Speed" ? 3 : column.spare;
    return columns;
}

std::vector<Column> gpuColumns(const Summary& summary, const GpuComparison& gpus, const Grid& grid, const Look& look)
{
    const auto scales = std::make_shared<const Scales>(summary);
    std::vector<Column> columns{{"Benchmark", Kind::Name, [&grid](size_t item) { return nameCell(grid.first(item), false); }}};
    const Gpu reference = gpus.gpus.empty() ? Gpu() : gpus.reference().gpu;
    const QString name = gpus.gpus.empty() ? QString() : gpus.reference().name;
    const auto rivalryOf = [&summary, reference](const Entry& entry) { return summary.rivalry(entry, reference); };
    for (size_t place = 0; place < grid.width; ++place) {
        const Gpu& gpu = summary.gpus()[place];
        const auto cell = [&grid, place, scales, look, rivalryOf](size_t item) {
            const Entry& entry = grid.at(item, place);
            if (entry.figure == nullptr)
                return entry.row != nullptr ? outcomeCell(entry) : Cell();
            Cell shown = valueCell(entry, *scales, look);
            shown.strong = leadsClearly(grid, item, entry);
            if (const Rivalry rivalry = rivalryOf(entry);
                rivalry.ours != rivalry.reference && rivalry.reference.figure != nullptr && !entry.row->provisional)
                shown.text += " · " + (ratioOf(rivalry) ? ratioCell(rivalry).text : "≠");
            shown.detail = changeCell(entry).text;
            if (const Verdict verdict = entry.comparison() ? entry.comparison()->verdict : Verdict::Same; verdict != Verdict::Same) {
                shown.text += ' ' + signedVerdict(*entry.comparison()).left(1);
                shown.tone = shown.detailTone = verdict == Verdict::New ? Tone::Plain : toneOf(verdict);
            }
            if (!entry.row->qualityWarnings.isEmpty())
                shown.text += ' ' + toneSign(Tone::Doubtful);
            return shown;
        };
        const bool ambiguous = std::ranges::count(summary.gpus(), gpu.name(), &Gpu::name) > 1;
        columns.push_back({grid.width <= 2 || ambiguous ? gpu.fullName() : gpu.name(), Kind::Bar, cell,
            joined({gpu.fullName(), name.isEmpty() ? "" : "Each ratio is its speed beside that of " + name + '.',
                       "A GPU that leads by over 2% is in bold."},
                "\n"),
            [&grid, place, rivalryOf, name](size_t item) {
                const Entry& entry = grid.at(item, place);
                return entry.row != nullptr ? joined({tipOf(entry), name.isEmpty() ? "" : ratioWords(rivalryOf(entry), name)}, "\n")
                                            : QString();
            },
            look.of(gpu)});
    }
    return columns;
}

} // namespace gpuci::views
