#include "core/format/plain_text.h"
#include "core/format/wording.h"
#include "core/report/gpu_tables.h"
#include "core/report/html_plots.h"
#include "core/report/html_text.h"
#include "core/report/insight_tables.h"
#include "core/report/profile_details.h"
#include "core/report/remarks.h"
#include "core/report/search_sections.h"
#include "core/report/writers.h"
#include "core/text/input_error.h"

#include <QCryptographicHash>

namespace gpuci::report {
namespace {

using markup::section;
using markup::tableSection;

QString header(const Findings& findings)
{
    const QString& headline = findings.outcome.headline;
    QString all =
        text("<header class=\"{}\">\n<h1>{}<span>:</span> <small>{}</small></h1>\n", markup::classOf(toneOf(findings.outcome.code)),
            escapeMarkup(headline.section(": ", 0, 0)), escapeMarkup(headline.section(": ", 1)));
    const Run& run = findings.run;
    const QString origin = joined({run.project.section('/', -1), run.started.toUTC().toString("yyyy-MM-dd hh:mm 'UTC'"),
                                      joined({run.commit.label(), run.commit.subject}, ": "), run.sideBySide.join(" beside ")},
        " · ");
    if (!origin.isEmpty())
        all += text("<p>{}</p>\n", escapeMarkup(origin));
    all += "<button id=\"shade\" hidden>Light or dark</button>\n</header>\n";
    for (const QString& alert : alertsOf(findings.run))
        all += text("<p class=\"alert\" role=\"alert\">{}</p>\n", escapeMarkup(alert));
    return all;
}

QString remarks(const Run& run)
{
    Table notes{"Notes", {{"Rows", Column::Kind::Name}, {"Note"}}};
    QString logs;
    for (const Remark& remark : remarksOn(run, false)) {
        if (remark.topic == Remark::Topic::Note)
            notes.rows.push_back({{remark.subjects()}, {remark.words, remark.tone}});
        else if (remark.topic == Remark::Topic::Failure)
            logs += text("<details><summary>{}</summary><pre>{}</pre></details>\n", escapeMarkup(remark.subjects()),
                escapeMarkup(excerpt(remark.words, 20'000)));
    }
    return tableSection(notes) + section("Logs", logs);
}

QString titledTables(const std::vector<Table>& tables)
{
    QString all;
    for (const Table& table : tables)
        all += text("<h3>{}</h3>\n{}", escapeMarkup(table.title), markup::table(table));
    return all;
}

QString profiles(const Run& run)
{
    QString all;
    for (const ProfileSheet& sheet : profileSheets(run, 6))
        all += markup::sheet(sheet) + titledTables(detailTables(sheet));
    all += titledTables(linesAcrossGpus(run));
    return section("Profile", all);
}

QString differences(const Revisions& revisions, bool ofSource)
{
    QString all;
    for (const Revision& revision : revisions.shown)
        if (revision.ofSource == ofSource)
            all += markup::revision(revision, revisions.shown.size() <= 6 && revision.diff.lines.size() <= 150);
    const size_t shown = revisions.shown.size();
    return section(ofSource ? "Changed lines" : "Generated code", all,
        revisions.leftOut > 0 ? text("{} of {} differences", shown, shown + revisions.leftOut) : "");
}

QString whichGpu(const GpuComparison& comparison)
{
    if (comparison.gpus.empty())
        return {};
    QString all = text("<p class=\"answer\">{}.</p>\n", escapeMarkup(comparison.headline())) + markup::table(speedTable(comparison));
    for (const Table& table : heatMaps(comparison, 8))
        all += markup::table(table);
    for (const QString& caveat : comparison.caveats())
        all += text("<p class=\"faint\">{}</p>\n", escapeMarkup(caveat));
    return section("Which GPU", all, "geometric means, in which each benchmark counts once");
}

QString searches(const Run& run)
{
    QString all;
    for (const SearchSection& part : searchSections(run)) {
        QString content = text("<p class=\"answer\">{}</p>\n", escapeMarkup(part.answer));
        for (const Table& table : part.tables)
            content += markup::table(table);
        for (const QString& note : part.notes)
            content += text("<p class=\"faint\">{}</p>\n", escapeMarkup(note));
        if (!part.yaml.isEmpty())
            content += text("<pre>{}</pre>\n", escapeMarkup(part.yaml));
        for (const Revision& revision : part.revisions)
            content += markup::revision(revision, revision.diff.lines.size() <= 150);
        all += section(part.title, content);
    }
    return all;
}

QString about(const Findings& findings)
{
    std::vector<Fact> facts = factsOf(findings.run);
    if (!findings.run.command.isEmpty())
        facts.push_back({"Reproduce", findings.run.command});
    return section("This run", markup::facts(facts) + markup::table(machineTable(findings))) + tableSection(rentTable(findings.run.rents));
}

QString matrix(const Findings& findings)
{
    QString all;
    for (const Table& table : matrixTables(findings, 8))
        if (table.columns.size() > 2 || !all.isEmpty()) // for one GPU it would only repeat the table of all results
            all += markup::table(table);
    return section("Case by GPU", all);
}

QString body(const Findings& findings, Plotter* plotter)
{
    const HtmlPlots plots(findings, plotter);
    const Revisions revisions = findings.run.bisection ? Revisions() : findings.revisions(20);
    return QStringList{header(findings), searches(findings.run), tableSection(changeTable("Slower", findings.slower)),
        tableSection(failureTable(findings)), tableSection(changeTable("Undecided", findings.undecided)),
        tableSection(changeTable("Faster", findings.faster)), differences(revisions, true), tableSection(gpuTable(findings)),
        whichGpu(findings.summary.gpuComparison()), tableSection(sweepTable(findings.summary)), matrix(findings), plots.changes(),
        profiles(findings.run), differences(revisions, false), plots.distributions(), plots.sweeps(),
        section("Roofline", plots.rooflines() + markup::table(ceilingTable(findings)) + markup::table(rooflineTable(findings))),
        tableSection(resultTable(findings)), tableSection(codeTable(findings.all)), tableSection(counterTable(findings)),
        remarks(findings.run), about(findings)}
        .join(QString());
}

} // namespace

QByteArray html(const Findings& findings, Plotter* plotter)
{
    const QByteArray script = readInputFile(":/report/report.js", 1);
    // The policy keeps the page off the network, and lets no script run but its own.
    const QString head = text(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
)",
        QString(QCryptographicHash::hash(script, QCryptographicHash::Sha256).toBase64()), escapeMarkup(findings.outcome.headline));
    return inertMarkup(head) + "<style>\n" + readInputFile(":/report/report.css", 1) + "</style>\n</head>\n<body>\n"
        + inertMarkup(body(findings, plotter)) + "<script>" + script + "</script>\n</body>\n</html>\n";
}

} // namespace gpuci::report
