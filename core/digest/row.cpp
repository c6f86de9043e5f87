#include "core/digest/row.h"

#include "core/compare/doubts.h"

#include <cmath>

namespace gpuci {

QString caseOf(const CaseResult& result)
{
    return result.benchmark + '\n' + identity(result.params);
}

Row::Row(std::shared_ptr<const CaseResult> source)
    : result(std::move(source))
    , label(result->label())
    , caseId(caseOf(*result))
    , key(QStringList{caseId, result->target, result->device.backend, result->device.name}.join('\n'))
    , gpu{result->target, result->device.name}
{
    CaseResult thinned = *result;
    for (size_t i = 0; i < thinned.metrics.size(); ++i) {
        Metric& metric = thinned.metrics[i];
        Figure figure(*result, result->metrics[i]);
        metric.processes.clear();
        for (const double value : figure.processValues)
            metric.processes.push_back({value});
        if (result->status == Status::Pass && std::isfinite(figure.value.value))
            figures.emplace_back(std::move(figure)).sortAhead();
        if (metric.comparison)
            metric.comparison->baselineProcesses.clear();
    }
    brief = std::make_shared<const CaseResult>(std::move(thinned));
    if (!figures.empty())
        doubts = doubtsAbout(*result);
}

const Figure* Row::figure(const QString& metric) const
{
    const auto found = std::ranges::find_if(figures, [&](const Figure& each) { return each.metric->name == metric; });
    return found == figures.end() ? nullptr : &*found;
}

QString Entry::label() const
{
    return figure == nullptr || metricName() == "time" ? row->label : row->label + " · " + metricName();
}

bool Entry::needsAttention() const
{
    const Verdict verdict = comparison() ? comparison()->verdict : Verdict::Same;
    return row->result->failed() || !row->doubts.isEmpty() || verdict == Verdict::Slower || verdict == Verdict::Inconclusive
        || verdict == Verdict::NotComparable;
}

} // namespace gpuci
