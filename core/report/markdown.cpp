#include "core/analysis/changes.h"
#include "core/format/plain_text.h"
#include "core/format/wording.h"
#include "core/report/gpu_tables.h"
#include "core/report/histogram.h"
#include "core/report/insight_tables.h"
#include "core/report/markdown_text.h"
#include "core/report/profile_details.h"
#include "core/report/remarks.h"
#include "core/report/search_sections.h"
#include "core/report/tables.h"
#include "core/report/writers.h"
#include "remote/text.h"

namespace gpuci::report {
namespace {

constexpr size_t allOpen = std::numeric_limits<size_t>::max();

/// A part of the report whose last items can be left out. Items are only written out once there is room for them.
struct Section {
    QString title;
    const char* noun; ///< For its items, where some are left out.
    size_t count;
    std::function<QString(size_t)> item;
    size_t open; ///< The items after these are folded.
    QString head = {}; ///< Comes before the open items, and again before the folded ones.
    size_t beyond = 0; ///< Further items, for which there is never room.

    QStringList taken = {};
    qsizetype bytes = 0;

    /// Takes further items while they fit in `room` and the section stays within `share`. Returns the bytes that this took.
    qsizetype grow(qsizetype share, qsizetype room)
    {
        const qsizetype before = bytes;
        while (static_cast<size_t>(taken.size()) < count) {
            const QString next = item(static_cast<size_t>(taken.size()));
            const qsizetype frame = taken.isEmpty() ? 2 * (title + head).toUtf8().size() + 100 : 0;
            const qsizetype size = bytes + frame + next.toUtf8().size();
            if (size - before > room || (size > share && !taken.isEmpty()))
                break;
            taken << next;
            bytes = size;
        }
        return bytes - before;
    }

    QString written() const
    {
        const auto shown = static_cast<qsizetype>(std::min<size_t>(open, taken.size()));
        QString all;
        if (shown > 0)
            all += (title.isEmpty() ? "" : "### " + title + "\n\n") + head + taken.first(shown).join("") + '\n';
        if (shown < taken.size())
            all += text("<details><summary>{}</summary>\n\n{}{}\n</details>\n\n",
                shown > 0 ? text("{} more", taken.size() - shown) : text("{} ({})", title, taken.size()), head, taken.mid(shown).join(""));
        return all;
    }
};

Section sectionOf(Table table, const char* noun, size_t open)
{
    const auto shared = std::make_shared<Table>(std::move(table));
    return {shared->title, noun, shared->rows.size(), [shared](size_t i) { return md::tableRow(*shared, shared->rows[i]); }, open,
        md::tableHead(*shared)};
}

Section sectionOf(const QString& title, const char* noun, const QStringList& items, size_t open)
{
    return {title, noun, static_cast<size_t>(items.size()), [items](size_t i) { return items[static_cast<qsizetype>(i)]; }, open};
}

Section untitled(Section section)
{
    section.title.clear();
    return section;
}

/// Tables with the same title, one after the other. All of them fold if they have more than `open` rows.
Section sectionOf(std::vector<Table> parts, const char* noun, size_t open)
{
    const auto tables = std::make_shared<std::vector<Table>>(std::move(parts));
    std::vector<std::pair<const Table*, size_t>> lines;
    for (const Table& table : *tables)
        for (size_t row = 0; row < table.rows.size(); ++row)
            lines.emplace_back(&table, row);
    const auto item = [tables, lines](size_t i) {
        const auto [table, row] = lines[i];
        return (row > 0 ? "" : (i > 0 ? "\n" : "") + md::tableHead(*table)) + md::tableRow(*table, table->rows[row]);
    };
    return {tables->empty() ? "" : tables->front().title, noun, lines.size(), item, lines.size() <= open ? allOpen : 0};
}

Section speedSection(const GpuComparison& comparison)
{
    Section section = sectionOf(speedTable(comparison), "GPUs' speeds", allOpen);
    if (!comparison.gpus.empty())
        section.head.prepend(text("**Answer:** {}.\n\n", md::words(comparison.headline())));
    return section;
}

Section heatSection(const GpuComparison& comparison, size_t open)
{
    Section section = sectionOf(heatMaps(comparison, 6), "lines of the heat map", open);
    section.title = "Speed by benchmark"; // a title is not escaped, so it names no GPU
    return section;
}

Section caveatSection(const GpuComparison& comparison)
{
    QStringList lines;
    for (const QString& caveat : comparison.caveats())
        lines << text("- {}\n", md::words(caveat));
    return sectionOf({}, "remarks on the GPUs' speeds", lines, allOpen);
}

/// For the rows that changed, and for those of `compile`, which has nothing else to show.
Section codeSection(const Findings& findings)
{
    std::vector<Finding> shown = findings.worstFirst;
    const auto built = [](const Finding& each) { return each.row->builtOnly(); };
    std::erase_if(shown, [&](const Finding& each) {
        const Comparison* comparison = each.comparison();
        return comparison != nullptr ? comparison->verdict == Verdict::Same || comparison->verdict == Verdict::New : !built(each);
    });
    return sectionOf(codeTable(shown), "rows of registers", std::ranges::all_of(shown, built) ? 25 : 0);
}

Section distributionSection(const Findings& findings)
{
    QStringList drawn;
    for (const Finding& finding : findings.worstFirst) {
        if (drawn.size() == 12)
            break;
        if (const Comparison* comparison = finding.comparison(); comparison != nullptr && comparison->verdict == Verdict::Same)
            continue;
        if (const QString bars = finding.metric != nullptr ? textHistogram(*finding.metric) : ""; !bars.isEmpty())
            drawn << md::fenced(oneLine(finding.title()) + '\n' + excerpt(bars, 1000));
    }
    return sectionOf("Distributions", "distributions", drawn, std::min<size_t>(findings.slower.size(), 1));
}

QString titledRows(const Table& table)
{
    QString all = text("{}:\n\n", md::words(table.title, 300)) + md::tableHead(table);
    for (const std::vector<Cell>& row : table.rows)
        all += md::tableRow(table, row);
    return all + '\n';
}

Section profileSection(const Run& run, size_t open)
{
    const std::vector<ProfileSheet> sheets = profileSheets(run, 6);
    const std::vector<Table> acrossGpus = linesAcrossGpus(run);
    const auto item = [sheets, acrossGpus](size_t i) {
        if (i >= sheets.size())
            return titledRows(acrossGpus[i - sheets.size()]);
        const Table table = profileTable(sheets[i]);
        QString all = text("Of {}:\n\n", md::code(sheets[i].title)) + md::tableHead(table);
        for (const std::vector<Cell>& row : table.rows)
            all += md::tableRow(table, row);
        all += '\n';
        for (const auto& [name, words] : profileNotes(sheets[i]))
            all += text("- {}: {}\n", md::code(name), md::words(words, 600));
        all += '\n';
        for (const Table& detail : detailTables(sheets[i]))
            all += titledRows(detail);
        return all;
    };
    return {"Profile", "profiles", sheets.size() + acrossGpus.size(), item, open};
}

/// Of source, the first few are open unless they are long, since they are the cause. Generated code is folded.
Section differenceSection(const Revisions& revisions, bool ofSource)
{
    QStringList items;
    size_t open = 0;
    for (const Revision& each : revisions.shown) {
        if (each.ofSource != ofSource)
            continue;
        items << text("In {}: {}\n\n{}\n", each.title == definitionTitle ? each.title : md::code(each.title), md::words(each.summary),
            md::diff(each.diff, 8000));
        if (ofSource && items.size() == static_cast<qsizetype>(open) + 1 && items.join("").count('\n') <= 100)
            ++open;
    }
    Section section = sectionOf(ofSource ? "Changed lines" : "Generated code", "differences", items, open);
    section.beyond = ofSource ? revisions.leftOut : 0;
    return section;
}

Section searchSection(const Run& run)
{
    const std::vector<SearchSection> parts = searchSections(run);
    const auto item = [parts](size_t i) {
        const SearchSection& part = parts[i];
        QString all = text("### {}{}\n\n**Answer:** {}\n\n", md::sign(part.tone), md::words(part.title), md::words(part.answer, 1000));
        for (const Table& table : part.tables) {
            all += table.rows.empty() ? QString() : md::tableHead(table);
            for (const std::vector<Cell>& row : std::span(table.rows).first(std::min<size_t>(table.rows.size(), 40)))
                all += md::tableRow(table, row);
            all += '\n';
        }
        for (const QString& note : part.notes)
            all += text("- Note: {}\n", md::words(note, 600));
        all += '\n' + (part.yaml.isEmpty() ? QString() : md::fenced(excerpt(part.yaml.trimmed(), 4000), "yaml") + '\n');
        for (const Revision& each : part.revisions)
            all += text("In {}: {}\n\n{}\n", md::code(each.title), md::words(each.summary), md::diff(each.diff, 3000));
        return all;
    };
    return {{}, "answers", parts.size(), item, allOpen};
}

Section remarkSection(std::vector<Remark> remarks, Remark::Topic topic)
{
    std::erase_if(remarks, [&](const Remark& remark) { return remark.topic != topic; });
    std::ranges::stable_partition(remarks, [](const Remark& remark) { return remark.tone == Tone::Bad || remark.tone == Tone::Doubtful; });
    const size_t count = remarks.size();
    if (topic == Remark::Topic::Note) {
        const auto note = [remarks](size_t i) {
            return text("- {}{}: {}\n", md::sign(remarks[i].tone), md::code(remarks[i].subjects()), md::words(remarks[i].words));
        };
        return {"Notes", "notes", count, note, 5};
    }
    // A summary is HTML, in which Markdown's code does not work, so the names go inside the fold.
    const auto log = [remarks](size_t i) {
        const Remark& remark = remarks[i];
        return text("<details><summary>Log {}: {} in {}</summary>\n\n{}</details>\n\n", i + 1, remark.words.section(':', 0, 0),
            counted(remark.rows.size(), "case"), md::fenced(oneLine(remark.subjects()) + ": " + excerpt(remark.words, 4000)));
    };
    return {"Logs", "logs", count, log, allOpen};
}

QStringList factLines(const Run& run)
{
    QStringList lines;
    for (const auto& [name, value] : factsOf(run))
        lines << text("- **{}:** {}\n", name, md::words(value, 200));
    return lines;
}

QStringList alertLines(const Run& run)
{
    QStringList lines;
    for (const QString& alert : alertsOf(run))
        lines << text("> **Warning:** {}\n\n", md::words(alert, 600));
    return lines;
}

QString leftOut(const std::vector<Section>& sections)
{
    QStringList parts;
    for (const Section& section : sections)
        if (const size_t missing = section.count + section.beyond - static_cast<size_t>(section.taken.size()); missing > 0)
            parts << text("{} of {} {}", missing, section.count + section.beyond, section.noun);
    if (parts.isEmpty())
        return {};
    return text(
        "> **Left out to fit a comment:** {}. The result file holds everything: `gpuci-app report RESULT.json --html report.html`\n\n",
        parts.join(", "));
}

} // namespace

QByteArray markdown(const Findings& findings)
{
    const Run& run = findings.run;
    const QString top = text("## {}{}\n\n", md::sign(toneOf(findings.outcome.code)), md::words(findings.outcome.headline, 500));
    const QString bottom = run.command.isEmpty() ? "" : "### Reproduce\n\n" + md::fenced(excerpt(run.command, 2000), "sh");
    const std::vector<Remark> remarks = remarksOn(run, false);
    const Revisions revisions = run.bisection ? Revisions() : findings.revisions(10);
    const GpuComparison& gpus = findings.summary.gpuComparison();
    // A comparison is read for its verdict, so there the tables of all results are folded.
    const size_t openRows = run.comparison ? 0 : 60;
    std::vector<Section> sections{untitled(sectionOf({}, "warnings", alertLines(run), allOpen)), searchSection(run),
        sectionOf(changeTable("Slower", findings.slower), "slower rows", 15), sectionOf(failureTable(findings), "failed rows", 10),
        sectionOf(changeTable("Undecided", findings.undecided), "undecided rows", 5),
        sectionOf(changeTable("Faster", findings.faster), "faster rows", 5), differenceSection(revisions, true),
        sectionOf(gpuTable(findings), "GPUs", 6), speedSection(gpus), caveatSection(gpus), heatSection(gpus, openRows),
        sectionOf(sweepTable(findings.summary), "sweeps", run.comparison ? 0 : 15),
        sectionOf(matrixTables(findings, 6), "lines of the table by GPU", openRows),
        profileSection(run, run.comparison || gpus.gpus.empty() ? 3 : 0), distributionSection(findings),
        sectionOf(rooflineTable(findings), "rows of the roofline", run.comparison || !gpus.gpus.empty() ? 0 : 25),
        sectionOf(ceilingTable(findings), "ceilings", 0), codeSection(findings), sectionOf(counterTable(findings), "rows of counters", 15),
        remarkSection(remarks, Remark::Topic::Note), remarkSection(remarks, Remark::Topic::Failure), differenceSection(revisions, false),
        sectionOf("This run", "facts", factLines(run), allOpen), untitled(sectionOf(machineTable(findings), "machines", 6)),
        sectionOf(rentTable(run.rents), "rented machines", 6)};

    // Each section first gets a small share, so that a thousand regressions cannot crowd out the logs or the commit.
    constexpr qsizetype forLeftOut = 1000;
    qsizetype room = markdownLimit - (top + bottom).toUtf8().size() - forLeftOut;
    for (const qsizetype share : {qsizetype(0), qsizetype(2500), markdownLimit})
        for (Section& section : sections)
            room -= section.grow(share, room);

    QString all = top;
    for (const Section& section : sections)
        all += section.written();
    return (all + leftOut(sections) + bottom).toUtf8().trimmed() + '\n';
}

} // namespace gpuci::report
