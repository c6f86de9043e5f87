#include "core/kernels/profiling/sanitizer_log.h"

#include "remote/text.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace gpuci {
namespace {

constexpr qsizetype mostFindings = 5;

/// The innermost place in the user's own files, which a library's header may lie beneath.
QString placeIn(const QString& report, const QStringList& files)
{
    static const QRegularExpression place(R"( in (?:[^\n]*/)?([^/\n]+?):(\d+)\b)");
    for (const QRegularExpressionMatch& match : place.globalMatch(report))
        for (const QString& file : files)
            if (QFileInfo(file).fileName() == match.captured(1))
                return text("{}:{}: ", file, match.captured(2));
    return {};
}

} // namespace

QStringList readFindings(const QString& tool, const QString& log, const QStringList& files)
{
    static const QRegularExpression margin("^========= ?", QRegularExpression::MultilineOption);
    static const QRegularExpression start(R"(\n(?=\S))");
    static const QRegularExpression located(R"(\bat .*(0x[\da-f]+| in .*:\d+))");
    static const QRegularExpression offset(R"(\+0x[\da-f]+|^(Error|Warning): )");
    QStringList findings;
    QStringList seen;
    for (QString& report : QString(log).remove(margin).split(start)) {
        if (!report.contains(located))
            continue; // a heading, a summary, or the tool's own trouble
        const QString place = placeIn(report, files);
        const QString kind = place + report.section('\n', 0, 0);
        if (seen.contains(kind) || findings.size() == mostFindings)
            continue;
        seen << kind;
        findings << text("{}{}: {}", place, tool, report.section("Saved host backtrace", 0, 0).remove(offset).simplified().left(600));
    }
    return findings;
}

bool isCleanReport(const QString& log)
{
    static const QRegularExpression clean(
        R"(^========= (ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards displayed \(0 errors, 0 warnings\))$)",
        QRegularExpression::MultilineOption);
    return log.contains(clean);
}

} // namespace gpuci
