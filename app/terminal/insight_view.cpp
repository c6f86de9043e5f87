#include "app/terminal/insight_view.h"

#include "app/terminal/console.h"
#include "core/analysis/changes.h"
#include "core/format/plain_text.h"
#include "core/format/wording.h"
#include "core/report/insight_tables.h"
#include "core/report/profile_details.h"
#include "core/report/search_sections.h"
#include "remote/text.h"

namespace gpuci {
namespace {

using console::Cell;
using console::Tone;
using Pieces = std::vector<Cell>;

constexpr size_t briefLines = 60;

/// Two panes of numbered lines, with a sign between them.
class Panes {
public:
    explicit Panes(std::span<const DiffLine> lines)
    {
        qsizetype longest = 0;
        for (const DiffLine& line : lines) {
            m_digits = std::max(m_digits, QString::number(std::max(line.before.number, line.after.number)).size());
            longest = std::max(longest, line.before.text.size());
        }
        const qsizetype both = std::max<qsizetype>(console::width() - (2 * m_digits) - 5, 20);
        m_left = std::clamp<qsizetype>(longest, 10, both / 2);
        m_right = both - m_left;
    }

    void printHeadings() const { console::say(text("{0:{1}} {2:{3}}   {0:{1}} candidate", "", m_digits, "baseline", m_left), Tone::Faint); }

    void print(const DiffLine& line) const
    {
        if (line.kind == DiffLine::Kind::Fold) {
            console::say(text("{:{}} ... {}", "", m_digits, counted(line.folded, "unchanged line")), Tone::Faint);
            return;
        }
        std::vector<Pieces> left = wrapped(line, true);
        std::vector<Pieces> right = wrapped(line, false);
        left.resize(std::max(left.size(), right.size()));
        right.resize(left.size());
        for (size_t i = 0; i < left.size(); ++i) {
            qsizetype used = 0;
            for (const Cell& piece : left[i])
                used += piece.text.size();
            Pieces all{number(i == 0 ? line.before.number : 0)};
            all.insert(all.end(), left[i].begin(), left[i].end());
            all.push_back({text("{:{}} {}", "", m_left - used, " ~|<>"[static_cast<size_t>(line.kind)])});
            if (line.after.number > 0) {
                all.insert(all.end(), {{" "}, number(i == 0 ? line.after.number : 0)});
                all.insert(all.end(), right[i].begin(), right[i].end());
            }
            console::sayPieces(all);
        }
    }

private:
    Cell number(int value) const { return {text("{:>{}} ", value > 0 ? QString::number(value) : QString(), m_digits), Tone::Faint}; }

    /// A changed line that is too long goes on below, since the change may be at its end.
    std::vector<Pieces> wrapped(const DiffLine& line, bool before) const
    {
        const bool alone = line.kind == DiffLine::Kind::Added || line.kind == DiffLine::Kind::Removed;
        const qsizetype width = before ? m_left : m_right;
        std::vector<Pieces> rows(1);
        qsizetype room = width;
        for (const auto& [words, changed] : piecesOf(line, before)) {
            for (QString rest = report::printable(words); !rest.isEmpty();) {
                if (line.kind == DiffLine::Kind::Same && rest.size() > width)
                    rest = rest.first(width - 1) + u'…';
                if (room == 0) {
                    rows.emplace_back();
                    room = width;
                }
                const qsizetype taken = std::min(room, rest.size());
                rows.back().push_back({rest.first(taken), !changed && !alone ? Tone::Plain : before ? Tone::Bad : Tone::Good});
                rest.remove(0, taken);
                room -= taken;
            }
        }
        return rows;
    }

    qsizetype m_digits = 1;
    qsizetype m_left = 0;
    qsizetype m_right = 0;
};

qsizetype widthOf(const report::Table& table)
{
    qsizetype total = 0;
    for (size_t column = 0; column < table.columns.size(); ++column) {
        qsizetype width = table.columns[column].heading.size();
        for (const Pieces& row : table.rows)
            width = std::max(width, row[column].text.size());
        total += width + 2;
    }
    return total - 2;
}

void printRevision(const Revision& revision, bool brief)
{
    const std::span all(revision.diff.lines);
    const std::span lines = brief && all.size() > briefLines ? all.first(briefLines) : all;
    console::say(text("{}: {}", revision.title, revision.summary));
    const Panes panes(lines);
    panes.printHeadings();
    for (const DiffLine& line : lines)
        panes.print(line);
    if (lines.size() < all.size())
        console::say(text("{} left out; -v shows all", counted(std::ssize(all) - std::ssize(lines), "more line")), Tone::Faint);
    console::say({});
}

} // namespace

void printDifferences(const Run& run, bool verbose)
{
    const auto any = [&](auto&& holds) { return std::ranges::any_of(run.results, holds); };
    const bool profiled = any([](const CaseResult& row) { return row.profile.has_value(); });
    if (!profiled && !any([](const CaseResult& row) { return row.builtOnly() && row.counterpart; }))
        return;
    for (const Revision& revision : revisionsOf(run, std::numeric_limits<size_t>::max()).shown)
        printRevision(revision, profiled && !verbose);
}

void printSearch(const Run& run, bool verbose)
{
    std::vector<report::SearchSection> sections = report::searchSections(run);
    // On a terminal the eye starts at the end.
    std::ranges::rotate(sections, sections.begin() + (run.tuning ? std::ssize(report::overviewsOf(*run.tuning)) : 0));
    for (const report::SearchSection& section : sections) {
        console::say(section.title);
        console::say(section.answer + '\n', section.tone);
        std::ranges::for_each(section.tables, console::print);
        if (!section.notes.isEmpty())
            console::say(section.notes.join('\n') + '\n');
        if (!section.yaml.isEmpty())
            console::say(section.yaml);
        for (const Revision& revision : section.revisions)
            printRevision(revision, !verbose);
    }
}

void printProfiles(const Run& run)
{
    const auto tooWide = [](const ProfileSheet& sheet) { return widthOf(report::profileTable(sheet)) > console::width(); };
    size_t columns = 8;
    std::vector<ProfileSheet> sheets = profileSheets(run, columns);
    while (columns > 2 && std::ranges::any_of(sheets, tooWide))
        sheets = profileSheets(run, --columns);
    for (const ProfileSheet& sheet : sheets) {
        console::print(report::profileTable(sheet));
        const std::vector<report::Fact> notes = report::profileNotes(sheet);
        for (const auto& [name, words] : notes)
            console::say(text("{}: {}", name, words));
        if (!notes.empty())
            console::say({});
        for (const report::Table& table : report::detailTables(sheet))
            console::print(table);
    }
    for (const report::Table& table : report::linesAcrossGpus(run))
        console::print(table);
}

} // namespace gpuci
