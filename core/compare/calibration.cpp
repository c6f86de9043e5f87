#include "core/compare/calibration.h"

#include "core/compare/matching.h"
#include "core/stats/inference.h"

#include <cmath>

namespace gpuci {
namespace {

/// The rows as they would be with only these processes.
std::vector<CaseResult> slice(std::vector<CaseResult> rows, std::ptrdiff_t first, std::ptrdiff_t count)
{
    for (CaseResult& row : rows) {
        std::erase_if(row.metrics, [&](const Metric& metric) { return std::ssize(metric.processes) < first + count; });
        for (Metric& metric : row.metrics)
            metric.processes = {metric.processes.begin() + first, metric.processes.begin() + first + count};
    }
    return rows;
}

} // namespace

std::vector<Calibration> calibrate(
    const std::vector<CaseResult>& baseline, const std::vector<CaseResult>& rows, int processes, const Judging& judging)
{
    std::vector<Calibration> found(rows.size());
    for (std::ptrdiff_t first = 0, judged = 1; std::exchange(judged, 0) > 0; first += processes) {
        std::vector<CaseResult> report = slice(rows, first, processes);
        compare(slice(baseline, first, processes), report, judging);
        for (size_t i = 0; i < rows.size(); ++i) {
            const auto comparison = report[i].metrics.empty() ? std::nullopt : report[i].metrics.front().comparison;
            if (!comparison || !comparison->baselineValue)
                continue;
            ++judged;
            ++found[i].comparisons;
            found[i].falseAlarms += comparison->verdict == Verdict::Slower || comparison->verdict == Verdict::Faster ? 1 : 0;
            found[i].undecided += comparison->verdict == Verdict::Inconclusive ? 1 : 0;
        }
    }

    const Matching matching = match(baseline, rows);
    const auto reportRows = static_cast<double>(std::ranges::count_if(found, [](const Calibration& each) { return each.comparisons > 0; }));
    for (size_t i = 0; i < rows.size(); ++i) {
        if (found[i].comparisons == 0)
            continue;
        const Samples a = matching.counterparts[i]->metrics.front().processValues();
        const Samples b = rows[i].metrics.front().processValues();
        const stats::Change change = a.size() == b.size() ? stats::pairedChange(a, b) : stats::independentChange(a, b);
        const double error = change.error * std::sqrt(static_cast<double>(b.size()) / processes);
        const double degrees = processes - 1;
        const double tests = reportRows * (hasTails(rows[i].metrics.front().processes) ? 2 : 1);
        found[i].row = &rows[i];
        found[i].spread = std::sqrt((stats::variance(a) + stats::variance(b)) / 2) / stats::mean(b);
        // The error is itself estimated from few processes; 1.22 is how far above its true value it stays four times in five.
        found[i].smallestChange =
            error * ((1.22 * stats::tQuantile(1 - (falseAlarmRate / judging.maxAnalyses / tests / 2), degrees)) + 0.84);
    }
    std::erase_if(found, [](const Calibration& each) { return each.row == nullptr; });
    return found;
}

} // namespace gpuci
