#include "core/publish/github_step.h"

#include "core/format/plain_text.h"
#include "core/publish/ci_job.h"
#include "core/report/tables.h"
#include "core/result/result_json.h"
#include "remote/text.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSet>

namespace gpuci::github {
namespace {

using report::Finding;
using report::oneLine;

constexpr qint64 summaryLimit = 1 << 20;
/// Linux starts no program with a variable of over 128 KiB, and that is how a workflow reads an output safely.
constexpr qsizetype outputLimit = 100'000;
constexpr qsizetype annotationsPerSeverity = 10;

bool append(const char* variable, const QByteArray& content)
{
    if (qEnvironmentVariableIsEmpty(variable))
        return false;
    QFile file(qEnvironmentVariable(variable));
    if (!file.open(QIODevice::Append) || file.write(content) != content.size() || !file.flush())
        throw PublishError(text("cannot write to {}, which {} names ({})", file.fileName(), variable, file.errorString()));
    return true;
}

QString escaped(const QString& message)
{
    return report::withoutWorkflowCommands(message).replace('%', "%25").replace('\n', "%0A");
}

QString property(const QString& value)
{
    return escaped(oneLine(value)).replace(':', "%3A").replace(',', "%2C");
}

/// From the repository's root, if it lies inside.
QString fileOf(const CaseResult& row, const Run& run)
{
    const QDir workspace(qEnvironmentVariable("GITHUB_WORKSPACE"));
    const QString path = workspace.relativeFilePath(QDir(run.project).absoluteFilePath(row.source));
    return row.source.isEmpty() || path.startsWith("../") ? QString() : path;
}

QString annotation(const char* severity, const Finding& finding, const Run& run)
{
    const QString file = fileOf(*finding.row, run);
    const QString message =
        finding.row->error.contains('\n') ? report::figureWords(finding) + ":\n" + finding.row->error : report::findingWords(finding);
    return text("::{} {}title={}::{}\n", severity, file.isEmpty() ? "" : text("file={},", property(file)), property(finding.title()),
        escaped(report::excerpt(message, 1200)));
}

std::vector<Samples> onePerProcess(const std::vector<Samples>& processes)
{
    Metric metric;
    metric.processes = processes;
    std::vector<Samples> figures;
    for (const double figure : metric.processValues())
        figures.push_back({figure});
    return figures;
}

QJsonObject brief(CaseResult row)
{
    row.error = report::excerpt(row.error, 500);
    for (Metric& metric : row.metrics) {
        metric.processes = onePerProcess(metric.processes);
        if (metric.comparison)
            metric.comparison->baselineProcesses = onePerProcess(metric.comparison->baselineProcesses);
    }
    const QJsonObject whole = QJsonDocument::fromJson(toJson(row)).object();
    QJsonObject kept{{"device", QJsonObject{{"name", row.device.name}, {"backend", row.device.backend}}}};
    for (const char* key : {"benchmark", "params", "target", "status", "error", "check", "metrics"})
        kept.insert(key, whole[key]);
    if (row.failureAllowed)
        kept.insert("failure_allowed", true);
    return kept;
}

QByteArray compact(const QJsonObject& object)
{
    return report::inertJson(QJsonDocument(object).toJson(QJsonDocument::Compact));
}

} // namespace

bool isActions()
{
    return !qEnvironmentVariableIsEmpty("GITHUB_ACTIONS") || !qEnvironmentVariableIsEmpty("GITHUB_STEP_SUMMARY");
}

bool appendSummary(const QByteArray& markdown)
{
    if (QFileInfo(qEnvironmentVariable("GITHUB_STEP_SUMMARY")).size() + markdown.size() + 2 > summaryLimit)
        throw PublishError("it would pass GitHub's limit of 1 MiB, and be dropped whole. Publish from a step of its own.");
    return append("GITHUB_STEP_SUMMARY", '\n' + markdown + '\n');
}

void appendOutputs(const report::Findings& findings, const QString& commentUrl)
{
    // Each value is one line, so no delimiter is needed, and none can be forged.
    const Outcome& outcome = findings.outcome;
    append("GITHUB_OUTPUT",
        "results=" + resultsOutput(findings)
            + text("\npassed={}\nexit-code={}\nheadline={}\ncomment-url={}\n", outcome.code == ExitCode::Passed,
                static_cast<int>(outcome.code), report::withoutWorkflowCommands(oneLine(outcome.headline, 500)), oneLine(commentUrl, 500))
                .toUtf8());
}

QByteArray annotations(const report::Findings& findings)
{
    QStringList errors;
    QStringList warnings;
    if (findings.outcome.code != ExitCode::Passed)
        errors << text("::error title=gpuci-app::{}\n", escaped(oneLine(findings.outcome.headline, 1000)));
    if (const QStringList changes = report::changedSettingsOf(findings.run); !changes.isEmpty())
        warnings << text("::warning title=gpuci-app::{}\n", escaped(oneLine(changes.join(' '), 1000)));
    for (const Finding& finding : findings.worstFirst) {
        const report::Tone tone =
            finding.comparison() != nullptr ? report::toneOf(finding.comparison()->verdict) : report::toneOf(*finding.row);
        if (tone == report::Tone::Bad && errors.size() < annotationsPerSeverity)
            errors << annotation("error", finding, findings.run);
        else if (tone == report::Tone::Doubtful && warnings.size() < annotationsPerSeverity)
            warnings << annotation("warning", finding, findings.run);
    }
    return (errors + warnings).join(QString()).toUtf8();
}

QByteArray resultsOutput(const report::Findings& findings)
{
    QJsonArray rows;
    QSet<const CaseResult*> seen;
    qsizetype bytes = 5000; // for all but the rows
    for (const Finding& finding : findings.worstFirst) {
        if (seen.contains(finding.row))
            continue;
        seen << finding.row;
        const QJsonObject row = brief(*finding.row);
        bytes += compact(row).size() + 1;
        if (bytes > outputLimit)
            break;
        rows << row;
    }
    const Outcome& outcome = findings.outcome;
    return compact(
        {{"format", resultFormat}, {"results", rows}, {"left_out", static_cast<qint64>(std::ssize(findings.run.results) - rows.size())},
            {"outcome",
                QJsonObject{{"exit_code", static_cast<int>(outcome.code)}, {"passed", outcome.code == ExitCode::Passed},
                    {"headline", oneLine(outcome.headline, 500)}}}});
}

} // namespace gpuci::github
