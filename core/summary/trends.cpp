#include "core/summary/trends.h"

namespace gpuci {

std::vector<Trend> trendsOf(History& history, const QString& project, const CaseResult& row)
{
    HistoryFilter filter;
    std::tie(filter.project, filter.benchmark, filter.params) = std::tie(project, row.benchmark, row.params);
    std::vector<Trend> trends;
    for (Series& series : history.series(filter)) {
        // The filter also lets through cases with further parameters.
        if (caseOf(series.identity) == caseOf(row) && !series.identity.metrics.empty()) {
            std::vector<LevelShift> shifts = levelShifts(series);
            trends.push_back({std::move(series), std::move(shifts)});
        }
    }
    return trends;
}

} // namespace gpuci
