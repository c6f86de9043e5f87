#include "core/result/result.h"

#include "core/stats/inference.h"
#include "kernels/harness/robust.h"

namespace gpuci {

Samples Metric::processValues() const
{
    Samples values;
    for (const Samples& samples : processes)
        if (!samples.empty())
            values.push_back(interquartileMean(samples));
    return values;
}

double Metric::value() const
{
    return stats::mean(processValues());
}

QString CaseResult::label() const
{
    return params.empty() ? benchmark : benchmark + ' ' + describe(params);
}

QString CaseResult::variant() const
{
    const QString* name = findParameter(params, "variant");
    return name != nullptr ? *name : QString();
}

std::vector<Snapshot> Run::snapshots() const
{
    std::vector<Snapshot> all{{commit, definition, files}};
    all.insert(all.end(), earlier.begin(), earlier.end());
    return all;
}

std::optional<double> CaseResult::launchSeconds() const
{
    double sum = 0;
    for (const Conditions& each : conditions)
        sum += each.launchSeconds.value_or(std::nan(""));
    return sum > 0 ? std::optional(sum / static_cast<double>(conditions.size())) : std::nullopt;
}

bool CaseResult::disturbed() const
{
    return std::ranges::any_of(conditions, [](const Conditions& each) { return each.foreignProcesses > 0; });
}

} // namespace gpuci
