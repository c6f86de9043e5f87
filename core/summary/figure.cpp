#include "core/summary/figure.h"

#include "core/stats/inference.h"

#include <cmath>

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

} // namespace

Figure::Figure(const CaseResult& row, const Metric& source)
    : metric(&source)
    , processValues(source.processValues())
    , samples(countOf(source.processes))
    , value{stats::mean(processValues)}
{
    const double mean = value.value;
    if (processValues.size() > 1) {
        const double margin = stats::meanMargin(processValues);
        value = {mean, mean - margin, mean + margin};
        if (const double relative = std::sqrt(stats::variance(processValues)) / std::abs(mean); std::isfinite(relative))
            spread = relative;
    }
    if (source.unit == "s" && mean > 0 && !source.counter) {
        bandwidth = row.bytes > 0 ? std::optional(*row.bytes / mean) : std::nullopt;
        compute = row.flops > 0 ? std::optional(*row.flops / mean) : std::nullopt;
        roofline = placeOnRoofline(row, mean);
        launchSeconds = row.launchSeconds();
    }
    setRelative(source.relative);
}

void Figure::sortAhead()
{
    if (samples > quickToSort)
        m_sorted = distribution();
    if (countOf(baselineOf(*metric)) > quickToSort)
        m_sortedBaseline = baselineDistribution();
}

std::shared_ptr<const Distribution> Figure::distribution() const
{
    return m_sorted ? m_sorted : std::make_shared<const Distribution>(metric->processes);
}

std::shared_ptr<const Distribution> Figure::baselineDistribution() const
{
    return m_sortedBaseline ? m_sortedBaseline : std::make_shared<const Distribution>(baselineOf(*metric));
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

double worseningOf(const Metric* metric)
{
    const auto change = metric != nullptr && metric->comparison ? metric->comparison->judgedChange() : std::nullopt;
    return change && std::isfinite(change->value) ? change->value * (metric->better == Better::Lower ? 1 : -1) : 0;
}

std::pair<int, double> severityOrder(const CaseResult& row, const Metric* metric)
{
    if (row.regressed)
        return {0, 0};
    // A cancelled case is only the echo of another's failure. Neither it nor an allowed failure may bury a regression.
    if (row.failed())
        return {row.failsRun() && row.status != Status::Cancelled ? 0 : 3, row.failsRun() ? 0 : 1};
    if (row.status == Status::Skipped)
        return {6, 0};
    switch (metric != nullptr && metric->comparison ? metric->comparison->verdict : Verdict::Same) {
    case Verdict::Slower: return {1, -worseningOf(metric)};
    case Verdict::Inconclusive: return {2, -worseningOf(metric)};
    case Verdict::NotComparable: return {3, 0};
    case Verdict::Faster: return {4, worseningOf(metric)};
    case Verdict::Same:
    case Verdict::New: break;
    }
    return {5, 0};
}

} // namespace gpuci
