#include "core/analysis/hot_lines.h"

#include "core/format/units.h"
#include "remote/text.h"

#include <cmath>
#include <set>

namespace gpuci {
namespace {

bool readsAlike(const HotLine& a, const HotLine& b)
{
    return a.file == b.file && a.source == b.source;
}

/// Where the line would be, if it had moved as far as the nearest one that is paired.
int expectedLine(const HotLine& line, const std::vector<HotLine>& lines, const std::vector<const HotLine*>& paired)
{
    int shift = 0;
    int nearest = std::numeric_limits<int>::max();
    for (size_t i = 0; i < lines.size(); ++i) {
        if (paired[i] != nullptr && lines[i].file == line.file && std::abs(lines[i].line - line.line) < nearest) {
            nearest = std::abs(lines[i].line - line.line);
            shift = paired[i]->line - lines[i].line;
        }
    }
    return line.line + shift;
}

} // namespace

QString quotedLine(const QString& line)
{
    return line.simplified().left(200);
}

QString placeOf(const HotLine& line)
{
    return text("{}:{}", line.file.section('/', -1), line.line);
}

double secondsOf(const HotLine* line, const Profile& profile)
{
    return line != nullptr ? line->share * profile.seconds.value_or(0) : 0;
}

bool hasGrown(double growth, const Profile& profile)
{
    return growth > 0.05 * profile.seconds.value_or(HUGE_VAL);
}

QString formatGrowth(double growth)
{
    return (growth < 0 ? "-" : "+") + formatValue(std::abs(growth), "s");
}

bool isDivergent(const HotLine& line)
{
    return line.threads > 0 && line.threads <= 20;
}

std::vector<const HotLine*> counterpartsOf(const std::vector<HotLine>& lines, const std::vector<HotLine>& others)
{
    std::vector<const HotLine*> paired(lines.size());
    std::set<const HotLine*> taken;
    const auto pairBy = [&](const std::function<bool(const HotLine& line, const HotLine& other, int expected)>& fits) {
        for (size_t i = 0; i < lines.size(); ++i) {
            const int expected = expectedLine(lines[i], lines, paired);
            for (const HotLine& other : others)
                if (paired[i] == nullptr && !taken.contains(&other) && fits(lines[i], other, expected))
                    taken.insert(paired[i] = &other);
        }
    };
    pairBy([&](const HotLine& line, const HotLine& other, int /*expected*/) {
        const auto isAlike = [&](const HotLine& each) { return readsAlike(each, line); };
        return !line.source.isEmpty() && isAlike(other) && std::ranges::count_if(lines, isAlike) == 1
            && std::ranges::count_if(others, isAlike) == 1;
    });
    // Then those whose text comes several times, and last those that were edited.
    pairBy([](const HotLine& line, const HotLine& other, int expected) { return readsAlike(line, other) && other.line == expected; });
    pairBy([](const HotLine& line, const HotLine& other, int expected) { return line.file == other.file && other.line == expected; });
    return paired;
}

} // namespace gpuci
