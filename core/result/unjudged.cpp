#include "core/result/unjudged.h"

#include "remote/text.h"

#include <QHash>

namespace gpuci {

void withhold(CaseResult& row, Verdict verdict, const QString& reason)
{
    for (Metric& metric : row.metrics) {
        if (metric.comparison && metric.comparison->verdict == verdict && !metric.comparison->fixed) {
            metric.comparison->verdict = Verdict::NotComparable;
            metric.comparison->reason = reason;
        }
    }
}

void withholdReplacements(Run& run)
{
    if (!run.comparison)
        return;
    const auto namesOf = [](const CaseResult& row) { return std::array{row.benchmark, row.benchmark + QChar(0) + row.variant()}; };
    const auto isJudged = [](const Metric& each) { return each.comparison && each.comparison->change && !each.comparison->fixed; };
    QHash<QString, QString> lost;
    for (const CaseResult& row : run.comparison->removed)
        for (const QString& name : namesOf(row))
            lost.insert(name, row.label());
    for (const CaseResult& row : run.results)
        if (std::ranges::any_of(row.metrics, isJudged))
            for (const QString& name : namesOf(row))
                lost.remove(name);
    for (CaseResult& row : run.results)
        for (const QString& name : namesOf(row))
            if (lost.contains(name))
                withhold(row, Verdict::New,
                    text("none of the baseline's rows, such as {}, is left to judge by. Keep one until the baseline has the new ones, or "
                         "save it anew.",
                        lost[name]));
}

} // namespace gpuci
