#include "core/report/profile_details.h"

#include "core/analysis/hot_lines.h"
#include "core/analysis/stalls.h"
#include "core/analysis/timeline.h"
#include "core/format/plain_text.h"
#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"

#include <map>

namespace gpuci::report {
namespace {

constexpr size_t mostHotLines = 5;
constexpr size_t mostKindsOfWork = 10;
constexpr double leastShare = 0.02;
constexpr qsizetype sourceWidth = 44;

Cell lineShareCell(const HotLine* line)
{
    const double share = line != nullptr ? line->share : 0;
    return {formatShare(share), Tone::Plain, share};
}

Cell amountCell(double amount, const char* unit = "")
{
    return amount > 0 ? Cell{formatAmount(amount, unit).trimmed(), Tone::Plain, amount} : Cell();
}

Cell secondsCell(double seconds)
{
    return seconds > 0 ? Cell{formatValue(seconds, "s"), Tone::Plain, seconds} : Cell();
}

/// The hottest lines, the one that the sentence blames, and those that grew since the baseline.
Table hotLinesTable(const CaseResult& row, const QString& name)
{
    using Kind = Column::Kind;
    const Profile& profile = *row.profile;
    const Profile* before = row.counterpart && row.counterpart->profile ? &*row.counterpart->profile : nullptr;
    before = before != nullptr && !before->lines.empty() ? before : nullptr;
    const auto paired = before != nullptr ? counterpartsOf(profile.lines, before->lines) : std::vector<const HotLine*>();
    Table table{text("Hot lines of {}", name),
        {{"Line", Kind::Name}, {"Source", Kind::Name}, {"Samples", Kind::Figure}, {"Baseline", Kind::Figure}, {"Change", Kind::Figure},
            {"Waits for"}, {"Wasted sectors", Kind::Figure}, {"Bank conflicts", Kind::Figure}, {"Local memory", Kind::Figure},
            {"Threads", Kind::Figure}}};
    for (size_t i = 0; i < profile.lines.size(); ++i) {
        const HotLine& line = profile.lines[i];
        const double growth = before != nullptr ? secondsOf(&line, profile) - secondsOf(paired[i], *before) : 0;
        const bool grew = hasGrown(growth, profile);
        if (!line.blamed && !grew && (i >= mostHotLines || line.share < leastShare))
            continue;
        table.rows.push_back({{placeOf(line), line.blamed ? Tone::Doubtful : Tone::Plain}, {oneLine(line.source, sourceWidth)},
            lineShareCell(&line), before != nullptr ? lineShareCell(paired[i]) : Cell(),
            before != nullptr ? Cell{formatGrowth(growth), grew ? Tone::Bad : Tone::Plain, growth} : Cell(),
            {line.stall.isEmpty() ? "" : stallWords(line.stall).name}, amountCell(line.wastedSectors), amountCell(line.bankConflicts),
            amountCell(line.localBytes, "B"),
            isDivergent(line) ? Cell{text("{:.0f} of 32", line.threads), Tone::Plain, line.threads} : Cell()});
    }
    return withoutEmptyColumns(std::move(table));
}

/// The spans of one name on one stream.
struct Work {
    std::vector<const Span*> spans;
    double seconds = 0;
    double gaps = 0;
};

/// A strip from the first work's start to the last one's end, darker where more of a step is filled.
QString stripOf(const std::vector<const Span*>& spans, double from, double to)
{
    constexpr size_t steps = 40;
    const double step = (to - from) / steps;
    QString strip;
    for (size_t i = 0; i < steps; ++i) {
        const double start = from + (static_cast<double>(i) * step);
        double filled = 0;
        for (const Span* span : spans)
            filled += std::max(std::min(span->end(), start + step) - std::max(span->start, start), 0.0) / step;
        strip += !(filled > 1e-6) ? u'·' : filled < 0.4 ? u'░' : filled < 0.8 ? u'▒' : u'█';
    }
    return strip;
}

Table timelineTable(const Timeline& timeline, const QString& name)
{
    using Kind = Column::Kind;
    const std::vector<double> gaps = gapsBefore(timeline.spans);
    std::map<std::pair<int, QString>, Work> byName;
    double from = HUGE_VAL;
    double to = 0;
    for (size_t i = 0; i < timeline.spans.size(); ++i) {
        if (const Span& span = timeline.spans[i]; span.onDevice()) {
            Work& work = byName[{span.lane, span.name}];
            work.spans.push_back(&span);
            work.seconds += span.seconds;
            work.gaps += gaps[i];
            from = std::min(from, span.start);
            to = std::max(to, span.end());
        }
    }
    std::vector<const Work*> shown;
    std::ranges::transform(byName, std::back_inserter(shown), [](const auto& each) { return &each.second; });
    std::ranges::stable_sort(shown, std::greater{}, [](const Work* each) { return each->seconds + each->gaps; });
    shown.resize(std::min(shown.size(), mostKindsOfWork));
    std::ranges::sort(shown, {}, [](const Work* each) { return std::pair(each->spans.front()->lane, each->spans.front()->start); });

    Table table{text("Timeline of {}, {}{}{}", name, timeline.cutShort ? "for its first " : "over ", formatValue(to - from, "s"),
                    shown.size() < byName.size() ? text(" (the longest {} of {})", shown.size(), byName.size()) : ""),
        {{"Stream", Kind::Figure}, {"Work", Kind::Name}, {"Count", Kind::Figure}, {"Time", Kind::Figure}, {"Gaps before", Kind::Figure},
            {"When", Kind::Name}}};
    for (const Work* work : shown)
        table.rows.push_back({{QString::number(work->spans.front()->lane)}, {oneLine(work->spans.front()->name, sourceWidth)},
            {QString::number(work->spans.size()), Tone::Plain, static_cast<double>(work->spans.size())}, secondsCell(work->seconds),
            secondsCell(work->gaps), {stripOf(work->spans, from, to)}});
    return withoutEmptyColumns(std::move(table));
}

Table sharesAcross(const std::vector<const CaseResult*>& rows)
{
    using Kind = Column::Kind;
    Table table{text("Hot lines of {} across GPUs", rows.front()->label()), {{"Line", Kind::Name}, {"Source", Kind::Name}}};
    std::map<std::pair<QString, int>, std::vector<const HotLine*>> byPlace;
    for (size_t gpu = 0; gpu < rows.size(); ++gpu) {
        table.columns.push_back({rows[gpu]->target, Kind::Figure});
        for (const HotLine& line : rows[gpu]->profile->lines)
            byPlace.try_emplace({line.file, line.line}, rows.size()).first->second[gpu] = &line;
    }
    table.columns.push_back({"Differs by", Kind::Figure});
    for (const auto& [place, lines] : byPlace) {
        const HotLine& any = **std::ranges::find_if(lines, [](const HotLine* each) { return each != nullptr; });
        std::vector<Cell> cells;
        std::ranges::transform(lines, std::back_inserter(cells), lineShareCell);
        const auto [least, most] = std::ranges::minmax(cells, {}, &Cell::order);
        const double apart = most.order.value_or(0) - least.order.value_or(0);
        cells.insert(cells.begin(), {{placeOf(any)}, {oneLine(any.source, sourceWidth)}});
        cells.push_back({text("{:.1f} points", 100 * apart), apart >= 0.05 ? Tone::Doubtful : Tone::Plain, apart});
        if (most.order >= leastShare)
            table.rows.push_back(std::move(cells));
    }
    std::ranges::stable_sort(table.rows, std::greater{}, [](const std::vector<Cell>& cells) { return cells.back().order; });
    table.rows.resize(std::min(table.rows.size(), mostHotLines));
    return withoutEmptyColumns(std::move(table));
}

} // namespace

std::vector<Table> detailTables(const ProfileSheet& sheet)
{
    std::vector<Table> tables;
    for (const ProfileSheet::Column& column : sheet.columns) {
        const CaseResult& row = *column.row;
        if (column.baseline || !row.profile)
            continue;
        const QString name = joined({row.label(), row.target}, " on ");
        tables.push_back(hotLinesTable(row, name));
        if (const std::optional<Timeline>& timeline = row.profile->timeline; timeline && timeline->kernels + timeline->copies > 1)
            tables.push_back(timelineTable(*timeline, name));
    }
    std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
    return tables;
}

std::vector<Table> linesAcrossGpus(const Run& run)
{
    std::map<QString, std::vector<const CaseResult*>> byCase;
    for (const CaseResult& row : run.results)
        if (row.profile && !row.profile->lines.empty())
            byCase[row.caseId().key()].push_back(&row);
    std::vector<Table> tables;
    for (const auto& [key, rows] : byCase)
        if (rows.size() > 1)
            tables.push_back(sharesAcross(rows));
    std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
    return tables;
}

} // namespace gpuci::report
