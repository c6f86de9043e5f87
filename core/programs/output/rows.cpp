#include "core/programs/output/rows.h"

#include "core/format/units.h"

#include <cmath>

namespace gpuci {
namespace {

CaseResult firstRow(const CaseRun& run, CaseResult found)
{
    CaseResult row = run.result;
    row.params.insert(row.params.end(), found.params.begin(), found.params.end());
    row.metrics = std::move(found.metrics);
    row.warnings << found.warnings;
    if (!found.timer.isEmpty())
        std::tie(row.timer, row.cache, row.bytes, row.flops) = std::tie(found.timer, found.cache, found.bytes, found.flops);
    return row;
}

QString addTo(CaseResult& row, const CaseResult& found)
{
    for (Metric& metric : row.metrics) {
        const auto again = std::ranges::find(found.metrics, metric.name, &Metric::name);
        if (again == found.metrics.end())
            return text("only its first process gave the metric {} for {}", metric.name, row.label());
        const auto convert = conversion(again->unit, metric.unit);
        if (!convert)
            return text("the metric {} was in \"{}\", and then in \"{}\"", metric.name, metric.unit, again->unit);
        for (double& sample : metric.processes.emplace_back(again->processes.front())) {
            sample = (*convert)(sample);
            if (!std::isfinite(sample))
                return text("the metric {} was in \"{}\", and has no finite value in \"{}\"", metric.name, again->unit, metric.unit);
        }
    }
    return {};
}

QString addLaterProcess(CaseRun& run, const std::vector<CaseResult>& found)
{
    constexpr auto fix = "Every process must give the same rows, so a named group cannot hold a figure that varies.";
    std::map<QString, const CaseResult*> unclaimed;
    for (const CaseResult& row : found)
        unclaimed[identity(row.params)] = &row;
    for (CaseResult& row : run.rows) {
        const auto again = unclaimed.extract(identity({row.params.begin() + std::ssize(run.result.params), row.params.end()}));
        if (!again)
            return text("a later process did not give the row {}. {}", row.label(), fix);
        if (QString problem = addTo(row, *again.mapped()); !problem.isEmpty())
            return problem;
    }
    return unclaimed.empty() ? QString()
                             : text("only a later process gave a row for {}. {}", describe(unclaimed.begin()->second->params), fix);
}

} // namespace

QString addOutput(CaseRun& run, ProcessOutput output, const Conditions& conditions)
{
    if (output.rows.empty())
        output.rows.emplace_back(); // a test
    if (run.rows.empty()) {
        run.result.warnings << output.warnings;
        for (CaseResult& found : output.rows)
            run.rows.push_back(firstRow(run, std::move(found)));
    } else if (QString problem = addLaterProcess(run, output.rows); !problem.isEmpty()) {
        return problem;
    }
    for (CaseResult& row : run.rows)
        row.conditions.push_back(conditions);
    ++run.processes;
    return {};
}

} // namespace gpuci
