#include "core/result/outcome.h"

#include "remote/text.h"

#include <QSet>

namespace gpuci {
namespace {

QStringList benchmarksThatRanNowhere(const Run& run)
{
    QSet<QString> seen;
    for (const CaseResult& row : run.results)
        if (row.status != Status::Skipped)
            seen << row.benchmark << "file " + row.source;
    QStringList nowhere;
    for (const CaseResult& row : run.results) {
        // A bare file that is skipped goes by its path, since nothing has read its kernels' names.
        if (!seen.contains(row.benchmark) && !seen.contains("file " + row.benchmark)) {
            seen << row.benchmark;
            nowhere << row.benchmark;
        }
    }
    return nowhere;
}

QString counts(const Outcome& outcome, const Run& run)
{
    QStringList parts;
    const auto add = [&](qsizetype count, const QString& words) {
        if (count > 0)
            parts << text("{} {}", count, words);
    };
    if (run.comparison) {
        QStringList verdicts;
        for (const auto& [verdict, count] : outcome.verdicts)
            if (verdict < Verdict::NotComparable && count > 0)
                verdicts << text("{} {}", count, nameOf(verdict));
        parts << text("{} compared with {}", outcome.compared, run.comparison->baseline)
                + (verdicts.isEmpty() ? "" : text(" ({})", verdicts.join(", ")));
        add(outcome.verdicts.at(Verdict::NotComparable), "not comparable");
        add(outcome.verdicts.at(Verdict::New), "new");
        add(std::ssize(run.comparison->removed), "removed");
    } else {
        parts << text("{} passed", outcome.passed);
    }
    parts << text("{} failed", outcome.failed);
    add(outcome.skipped, "skipped");
    return parts.join(", ");
}

} // namespace

Outcome::Outcome(const Run& run, bool allowInconclusive)
    : ranNowhere(benchmarksThatRanNowhere(run))
{
    for (qsizetype verdict = 0; verdict < verdictNames.size(); ++verdict)
        verdicts[static_cast<Verdict>(verdict)] = 0;
    for (const CaseResult& row : run.results) {
        ++(row.failed() ? failed : row.status == Status::Pass ? passed : skipped);
        for (const Metric& metric : row.metrics)
            if (metric.comparison)
                ++verdicts[metric.comparison->verdict];
    }
    compared = verdicts[Verdict::Same] + verdicts[Verdict::Faster] + verdicts[Verdict::Slower] + verdicts[Verdict::Inconclusive];
    if (run.allowsSkipped && passed > 0)
        ranNowhere.clear();

    const bool nothingCouldStart = failed > 0
        && std::ranges::all_of(run.results, [](const CaseResult& row) { return row.needsInput || row.status == Status::Skipped; });
    const bool undecided =
        compared == 0 || verdicts[Verdict::NotComparable] > 0 || (verdicts[Verdict::Inconclusive] > 0 && !allowInconclusive);
    QString word = "Passed";
    if (run.interrupted)
        std::tie(code, word) = std::pair(ExitCode::Interrupted, "Interrupted");
    else if (nothingCouldStart)
        std::tie(code, word) = std::pair(ExitCode::Usage, "Nothing ran");
    else if (failed > 0 || !ranNowhere.isEmpty() || (run.results.empty() && !run.comparison))
        std::tie(code, word) = std::pair(ExitCode::Failed, "Failed");
    else if (verdicts[Verdict::Slower] > 0)
        std::tie(code, word) = std::pair(ExitCode::Regression, "Regression");
    else if (run.comparison && undecided)
        std::tie(code, word) = std::pair(ExitCode::Undecided, "Undecided");
    headline = text("{}: {}", word, counts(*this, run));
    if (!ranNowhere.isEmpty())
        headline += text("; {} could run nowhere", ranNowhere.join(", "));
}

} // namespace gpuci
