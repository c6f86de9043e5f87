#include "core/digest/row.h"

#include "core/compare/doubts.h"

namespace gpuci {
namespace {

using stats::Distribution;

constexpr size_t quickToSort = 4000;

size_t countOf(std::span<const Samples> processes)
{
    size_t count = 0;
    for (const Samples& samples : processes)
        count += samples.size();
    return count;
}

std::span<const Samples> baselineOf(const Metric& metric)
{
    return metric.comparison ? metric.comparison->baselineProcesses : std::span<const Samples>();
}

Figure figureOf(const CaseResult& result, const Metric& metric, const Samples& processValues)
{
    Figure figure;
    figure.metric = &metric;
    figure.processValues = processValues;
    figure.samples = countOf(metric.processes);
    const double value = stats::mean(processValues);
    figure.value = {value};
    if (processValues.size() > 1) {
        const double margin = stats::meanMargin(processValues);
        figure.value = {value, value - margin, value + margin};
        if (value != 0)
            figure.spread = std::sqrt(stats::variance(processValues)) / std::abs(value);
    }
    if (metric.unit == "s" && value > 0 && !metric.counter) {
        figure.bandwidth = result.bytes > 0 ? std::optional(*result.bytes / value) : std::nullopt;
        figure.compute = result.flops > 0 ? std::optional(*result.flops / value) : std::nullopt;
    }
    figure.setRelative(metric.relative);
    if (figure.samples > quickToSort)
        figure.sorted = figure.distribution();
    if (countOf(baselineOf(metric)) > quickToSort)
        figure.sortedBaseline = figure.baselineDistribution();
    return figure;
}

} // namespace

std::shared_ptr<const Distribution> Figure::distribution() const
{
    return sorted ? sorted : std::make_shared<const Distribution>(metric->processes);
}

std::shared_ptr<const Distribution> Figure::baselineDistribution() const
{
    return sortedBaseline ? sortedBaseline : std::make_shared<const Distribution>(baselineOf(*metric));
}

void Figure::setRelative(const std::optional<Estimate>& relative)
{
    speed = relative && relative->value > 0 ? relative : std::nullopt;
    if (!speed || metric->better == Better::Higher)
        return;
    speed = Estimate{1 / relative->value};
    if (relative->low > 0 && relative->high > 0)
        speed = Estimate{1 / relative->value, 1 / *relative->high, 1 / *relative->low};
}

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
        const Samples values = metric.processValues();
        if (result->status == Status::Pass && std::isfinite(stats::mean(values)))
            figures.push_back(figureOf(*result, result->metrics[i], values));
        metric.processes.clear();
        for (const double value : values)
            metric.processes.push_back({value});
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

double Entry::worsening() const
{
    if (comparison() == nullptr || !comparison()->change || !std::isfinite(comparison()->change->value))
        return 0;
    return comparison()->change->value * (figure->metric->better == Better::Lower ? 1 : -1);
}

bool Entry::needsAttention() const
{
    const Verdict verdict = comparison() ? comparison()->verdict : Verdict::Same;
    return row->result->failed() || !row->doubts.isEmpty() || verdict == Verdict::Slower || verdict == Verdict::Inconclusive
        || verdict == Verdict::NotComparable;
}

} // namespace gpuci
