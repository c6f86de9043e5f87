#include "views/results/tabs/line_columns.h"

#include "core/analysis/hot_lines.h"
#include "core/analysis/stalls.h"
#include "core/format/units.h"
#include "remote/text.h"

namespace gpuci::views {
namespace {

using HotLines = std::vector<HotLine>;

Column sharesColumn(const QString& heading, const HotLines& lines, const Profile& other, const Swatch& swatch)
{
    const auto cell = [paired = counterpartsOf(lines, other.lines), swatch](size_t item) {
        const double share = paired[item] != nullptr ? paired[item]->share : 0;
        return Cell{.text = formatShare(share), .order = share, .bar = share, .swatch = {swatch.colour}};
    };
    return {heading, Column::Kind::Bar, cell, "The line's share of the kernel's stall samples.", {}, swatch};
}

Column growthColumn(const Profile& profile, const Profile& before)
{
    const auto cell = [&, paired = counterpartsOf(profile.lines, before.lines)](size_t item) {
        const double growth = secondsOf(&profile.lines[item], profile) - secondsOf(paired[item], before);
        const bool grew = hasGrown(growth, profile);
        return Cell{.text = formatGrowth(growth), .order = growth, .tone = grew ? Tone::Bad : Tone::Plain, .strong = grew};
    };
    return {"Change", Column::Kind::Number, cell, "In the line's part of the kernel's time, since the baseline."};
}

void addAmount(
    std::vector<Column>& columns, const HotLines& lines, double HotLine::* field, const char* unit, const char* heading, const char* help)
{
    if (std::ranges::none_of(lines, [&](const HotLine& line) { return line.*field > 0; }))
        return;
    const auto cell = [&lines, field, unit](size_t item) {
        const double amount = lines[item].*field;
        return Cell{amount > 0 ? formatAmount(amount, unit).trimmed() : "", amount};
    };
    columns.push_back({heading, Column::Kind::Number, cell, help});
}

} // namespace

std::vector<Column> lineColumns(const Row& row, const std::vector<const Row*>& others, bool withBaseline, const Look& look)
{
    using Kind = Column::Kind;
    const Profile& profile = *row.result->profile;
    const HotLines& lines = profile.lines;
    std::vector<Column> columns{{"Line", Kind::Words,
                                    [&lines](size_t item) {
                                        const HotLine& line = lines[item];
                                        return Cell{.text = placeOf(line) + (line.blamed ? ' ' + toneSign(Tone::Doubtful) : ""),
                                            .order = line.line,
                                            .strong = line.blamed};
                                    },
                                    "Double-click one to open it. The mark is on the line that the sentence gives as the cause.",
                                    [&lines](size_t item) { return lines[item].file; }},
        {"Source", Kind::Name, [&lines](size_t item) { return Cell{lines[item].source}; }, {},
            [&lines](size_t item) { return lines[item].source; }},
        sharesColumn(others.empty() ? "Samples" : row.gpu.name(), lines, profile, look.of(row.gpu))};
    for (const Row* other : others)
        columns.push_back(sharesColumn(other->gpu.name(), lines, *other->result->profile, look.of(other->gpu)));
    if (const auto& before = row.result->counterpart; withBaseline && before && before->profile && !before->profile->lines.empty()) {
        columns.push_back(sharesColumn("Baseline", lines, *before->profile, {toneColour(Tone::Faint, look.palette)}));
        columns.push_back(growthColumn(profile, *before->profile));
    }
    columns.push_back({"Waits for", Kind::Words, [&lines](size_t item) { return Cell{stallWords(lines[item].stall).name}; },
        "Its chief reason for stalling.", [&lines](size_t item) { return stallWords(lines[item].stall).help; }});
    addAmount(
        columns, lines, &HotLine::wastedSectors, "", "Wasted\nsectors", "Those of global memory that perfect coalescing would spare.");
    addAmount(
        columns, lines, &HotLine::bankConflicts, "", "Bank\nconflicts", "Passes over shared memory that a perfect pattern would spare.");
    addAmount(
        columns, lines, &HotLine::localBytes, "B", "Local\nmemory", "Its traffic for spills and for arrays that are not in registers.");
    if (std::ranges::any_of(lines, isDivergent))
        columns.push_back({"Threads", Kind::Number,
            [&lines](size_t item) {
                return Cell{isDivergent(lines[item]) ? text("{:.0f} of 32", lines[item].threads) : "", lines[item].threads};
            },
            "How many of a warp's threads run it, where many do not."});
    return columns;
}

} // namespace gpuci::views
