#include "core/compare/quality.h"

#include "core/format/units.h"
#include "core/stats/inference.h"
#include "remote/text.h"

namespace gpuci {
namespace {

int invalidRuns(const CaseResult& row)
{
    int invalid = 0;
    for (const Conditions& conditions : row.conditions)
        invalid += conditions.invalidRuns;
    return invalid;
}

} // namespace

bool tooManyInvalid(const CaseResult& row)
{
    double valid = 0;
    for (const Samples& samples : row.metrics.empty() ? std::vector<Samples>() : row.metrics.front().processes)
        valid += static_cast<double>(samples.size());
    return invalidRuns(row) > 0.1 * (valid + invalidRuns(row));
}

QStringList qualityWarnings(const CaseResult& row)
{
    QStringList warnings;
    QStringList throttling;
    for (const Conditions& conditions : row.conditions)
        throttling << conditions.throttling;
    throttling.removeDuplicates();
    if (row.disturbed())
        warnings << "disturbed: other processes were using the device";
    if (!throttling.isEmpty())
        warnings << "throttled by " + throttling.join(" and ");
    if (!std::ranges::all_of(row.conditions, &Conditions::settled))
        warnings << "it never settled: its time was still changing when warm-up ran out. Raise max_time.";
    if (tooManyInvalid(row))
        warnings << text("{} runs gave no valid time, and were left out", invalidRuns(row));
    for (const Metric& metric : row.metrics) {
        const Samples values = metric.counter ? Samples() : metric.processValues();
        if (stats::hasTwoModes(values, modeGap))
            warnings << text("two modes: its processes lie near either {} or {}", formatValue(std::ranges::min(values), metric.unit),
                formatValue(std::ranges::max(values), metric.unit));
        else if (stats::drifts(values, modeGap))
            warnings << text("drift: from {} in its first process to {} in its last", formatValue(values.front(), metric.unit),
                formatValue(values.back(), metric.unit));
    }
    return warnings;
}

} // namespace gpuci
