#include "core/format/plain_text.h"
#include "core/format/wording.h"
#include "core/publish/mail.h"
#include "core/report/tables.h"
#include "remote/text.h"

#include <QFileInfo>

namespace gpuci {
namespace {

using report::oneLine;

constexpr size_t mostRows = 20;
/// Mail servers commonly refuse letters of 10 MB, and base64 adds a third.
constexpr qsizetype largestAttachment = 7'000'000;

QString paragraphOf(const char* title, const std::vector<report::Finding>& findings)
{
    QString lines;
    for (size_t i = 0; i < std::min(findings.size(), mostRows); ++i)
        lines += text("- {}\n  {}\n", oneLine(findings[i].title()), oneLine(report::findingWords(findings[i]), 600));
    if (findings.size() > mostRows)
        lines += text("- and {} more\n", findings.size() - mostRows);
    return lines.isEmpty() ? lines : text("\n{}:\n{}", title, lines);
}

QString either(const QString& first, const QString& second)
{
    return first.isEmpty() ? second : first;
}

} // namespace

Letter letterFor(const report::Findings& findings, const CiJob& job, QByteArray html)
{
    const Run& run = findings.run;
    const QString repository = either(job.repository, QFileInfo(run.project).fileName());
    const QString branch = either(job.branch, run.commit.branch);
    const bool ownCommit = job.commit.isEmpty() || job.commit == run.commit.hash;
    const std::vector<report::Fact> facts{{"Repository", repository}, {"Branch", branch},
        {"Commit", joined({either(run.commit.hash, job.commit), run.commit.subject}, " ")},
        {"CI job's commit", ownCommit || run.commit.hash.isEmpty() ? "" : job.commit}, {"Author", either(run.commit.author, job.author)},
        {"Run", job.link.toString(QUrl::FullyEncoded)}, {"Reproduce", run.command}};

    QString body = oneLine(findings.outcome.headline, 1000) + "\n\n";
    for (const QString& alert : report::alertsOf(run))
        body += text("Warning: {}\n\n", oneLine(alert, 600));
    for (const auto& [name, value] : facts)
        if (!value.isEmpty())
            body += text("{}: {}\n", name, oneLine(value, 2000));
    body += paragraphOf("Slower", findings.slower) + paragraphOf("Failed", findings.failed) + paragraphOf("Undecided", findings.undecided)
        + paragraphOf("Faster", findings.faster) + paragraphOf("The rest", findings.others);
    if (html.size() > largestAttachment)
        html.clear();
    body += html.isEmpty() ? "\nThe whole report is too large to attach. Make it with: gpuci-app report RESULT.json --html report.html\n"
                           : "\nThe whole report is attached.\n";
    return {oneLine(text("[{}] {}", joined({"gpuci", repository, branch}, " "), findings.outcome.headline), 200), body, std::move(html)};
}

} // namespace gpuci
