#include "core/project/input_error.h"
#include "core/report/plain_text.h"
#include "core/report/remarks.h"
#include "core/report/tables.h"
#include "core/report/wording.h"
#include "core/report/writers.h"

#include <QCryptographicHash>
#include <array>
#include <cmath>

namespace gpuci::report {
namespace {

using Findings = std::vector<Finding>;

// Plots cost far more time and space than rows, so only the gravest get one.
constexpr size_t mostChanges = 40;
constexpr size_t mostDistributions = 24;
constexpr size_t mostSweeps = 8;

QString classOf(Tone tone)
{
    return std::array{"", "good", "bad", "doubtful", "faint"}[static_cast<size_t>(tone)];
}

QString classOf(Column::Kind kind)
{
    return std::array{"name", "words", "figure"}[static_cast<size_t>(kind)];
}

QString prose(const QString& words)
{
    return escapeMarkup(QString(words).replace(" -> ", " → "));
}

QString section(const QString& title, const QString& content, const QString& aside = {})
{
    if (content.isEmpty())
        return {};
    return text("<section>\n<h2>{} <small>{}</small></h2>\n{}</section>\n", title, aside, content);
}

QString tableOf(const Table& table)
{
    if (table.rows.empty())
        return {};
    QString markup = "<div class=\"scroll\"><table>\n<thead><tr>";
    for (const Column& column : table.columns)
        markup += text(R"(<th scope="col" class="{}"><button>{}</button></th>)", classOf(column.kind), escapeMarkup(column.heading));
    markup += "</tr></thead>\n<tbody>\n";
    for (const std::vector<Cell>& row : table.rows) {
        markup += "<tr>";
        for (size_t i = 0; i < row.size(); ++i) {
            const auto& [words, tone, order] = row[i];
            markup += "<td class=\"" + joined({classOf(table.columns[i].kind), classOf(tone), words.size() > 32 ? "long" : ""}, " ") + '"'
                + (order && std::isfinite(*order) ? text(R"( data-order="{:.7g}">)", *order) : ">") + prose(words) + "</td>";
        }
        markup += "</tr>\n";
    }
    return markup + "</tbody></table></div>\n";
}

QString tableSection(const Table& table)
{
    return section(table.title, tableOf(table), QString::number(table.rows.size()));
}

class Plots {
public:
    Plots(const Digest& digest, Plotter& plotter)
        : m_run(digest.run)
        , m_plotter(plotter)
        , m_findings(digest.worstFirst())
    {
        std::erase_if(m_findings, [](const Finding& each) { return each.metric == nullptr; });
    }

    QString changes()
    {
        Findings changed = m_findings;
        std::erase_if(changed, [](const Finding& each) { return each.comparison() == nullptr || !each.comparison()->baselineValue; });
        const size_t count = changed.size();
        changed.resize(std::min(count, mostChanges));
        return section("Changes", figure(Plotter::Kind::Changes, changed), count > mostChanges ? firstOf(mostChanges, count) : "");
    }

    QString distributions()
    {
        return grid("Distributions", Plotter::Kind::Distribution, mostDistributions, [](const Finding& each) { return each.row->label(); });
    }

    QString sweeps()
    {
        return grid("Sweeps", Plotter::Kind::Sweep, mostSweeps, [](const Finding& each) { return each.row->benchmark; });
    }

private:
    static QString firstOf(size_t shown, size_t count) { return text("{} of {}, the worst first", shown, count); }

    QString grid(const QString& title, Plotter::Kind kind, size_t most, const std::function<QString(const Finding&)>& subject)
    {
        const std::vector<Findings> groups = groupBy(m_findings, subject);
        QStringList figures;
        auto group = groups.begin();
        for (; group != groups.end() && static_cast<size_t>(figures.size()) < most; ++group)
            if (const QString drawn = figure(kind, *group); !drawn.isEmpty())
                figures << drawn;
        return section(title, figures.isEmpty() ? "" : "<div class=\"grid\">\n" + figures.join("") + "</div>\n",
            group != groups.end() ? firstOf(most, groups.size()) : "");
    }

    QString figure(Plotter::Kind kind, const Findings& findings)
    {
        std::vector<const CaseResult*> rows;
        for (const Finding& finding : findings)
            rows.push_back(finding.row);
        std::ranges::sort(rows); // the run's order
        rows.erase(std::ranges::unique(rows).begin(), rows.end());
        const QString light = rows.empty() ? QString() : m_plotter.svg(kind, m_run, rows, Plotter::Shade::Light);
        if (light.isEmpty())
            return {};
        return "<figure><div class=\"light\">" + light + "</div><div class=\"dark\">"
            + m_plotter.svg(kind, m_run, rows, Plotter::Shade::Dark) + "</div></figure>\n";
    }

    const Run& m_run;
    Plotter& m_plotter;
    Findings m_findings;
};

QString header(const Digest& digest)
{
    const QString& headline = digest.outcome.headline;
    QString markup = text("<header class=\"{}\">\n<h1>{}<span>:</span> <small>{}</small></h1>\n", classOf(toneOf(digest.outcome.code)),
        escapeMarkup(headline.section(": ", 0, 0)), escapeMarkup(headline.section(": ", 1)));
    if (const Commit& commit = digest.run.commit; !commit.hash.isEmpty())
        markup += text("<p>{}</p>\n", escapeMarkup(joined({commit.label(), commit.subject}, ": ")));
    markup += "<button id=\"shade\" hidden>Light or dark</button>\n</header>\n";
    for (const QString& alert : alertsOf(digest.run))
        markup += text("<p class=\"alert\" role=\"alert\">{}</p>\n", escapeMarkup(alert));
    return markup;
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

QString about(const Digest& digest)
{
    QString facts;
    for (const auto& [name, value] : factsOf(digest.run))
        facts += text("<dt>{}</dt><dd>{}</dd>\n", name, escapeMarkup(value));
    if (!digest.run.command.isEmpty())
        facts += text("<dt>Reproduce</dt><dd><code>{}</code></dd>\n", escapeMarkup(digest.run.command));
    return section("This run", (facts.isEmpty() ? "" : "<dl>\n" + facts + "</dl>\n") + tableOf(machineTable(digest)))
        + tableSection(rentTable(digest.run));
}

QString body(const Digest& digest, Plotter* plotter)
{
    QString markup = header(digest) + tableOf(gpuTable(digest)) + tableSection(changeTable("Slower", digest.slower))
        + tableSection(failureTable(digest)) + tableSection(changeTable("Undecided", digest.undecided))
        + tableSection(changeTable("Faster", digest.faster));
    if (plotter != nullptr) {
        Plots plots(digest, *plotter);
        markup += plots.changes();
        markup += plots.distributions();
        markup += plots.sweeps();
    }
    QString matrix;
    for (const Table& table : matrixTables(digest, 8))
        if (table.columns.size() > 2 || !matrix.isEmpty()) // for one GPU it would only repeat the next table
            matrix += tableOf(table);
    return markup + section("Benchmark by GPU", matrix) + tableSection(resultTable(digest)) + tableSection(codeTable(digest.all))
        + tableSection(counterTable(digest)) + remarks(digest.run) + about(digest);
}

} // namespace

QByteArray html(const Digest& digest, Plotter* plotter)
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
        QString(QCryptographicHash::hash(script, QCryptographicHash::Sha256).toBase64()), escapeMarkup(digest.outcome.headline));
    return inertMarkup(head) + "<style>\n" + readInputFile(":/report/report.css", 1) + "</style>\n</head>\n<body>\n"
        + inertMarkup(body(digest, plotter)) + "<script>" + script + "</script>\n</body>\n</html>\n";
}

} // namespace gpuci::report
