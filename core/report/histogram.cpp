#include "core/report/histogram.h"

#include "core/format/units.h"
#include "remote/text.h"

#include <cmath>

namespace gpuci::report {
namespace {

constexpr double mostBins = 40;

Samples sorted(const std::vector<Samples>& processes)
{
    Samples all;
    for (const Samples& samples : processes)
        all.insert(all.end(), samples.begin(), samples.end());
    std::ranges::sort(all);
    return all;
}

/// Timers count in steps. Bins finer than those would draw a comb.
size_t binsFor(const Samples& samples, double range)
{
    double step = range;
    for (size_t i = 1; i < samples.size(); ++i)
        if (const double gap = samples[i] - samples[i - 1]; gap > 1e-6 * range)
            step = std::min(step, gap);
    return static_cast<size_t>(std::clamp(std::round(range / step) + 1, 2.0, mostBins));
}

QString bars(const Samples& samples, double low, double high, size_t bins)
{
    std::vector<double> counts(bins);
    for (const double sample : samples)
        if (sample >= low && sample <= high)
            ++counts[static_cast<size_t>(std::lround((sample - low) / (high - low) * static_cast<double>(bins - 1)))];
    const double tallest = std::ranges::max(counts);
    QString line;
    for (const double count : counts)
        line += count == 0 ? QChar(' ') : QChar(0x2580 + static_cast<int>(std::ceil(8 * count / tallest)));
    return line;
}

} // namespace

QString textHistogram(const Metric& metric)
{
    const Samples before = metric.comparison ? sorted(metric.comparison->baselineProcesses) : Samples();
    const Samples now = sorted(metric.processes);
    if (now.size() < 3)
        return {};
    // The axis leaves out each side's outer 1%, or one slow run would squeeze the rest into a single bar.
    double low = now[now.size() / 100];
    double high = now[now.size() - 1 - (now.size() / 100)];
    if (!before.empty()) {
        low = std::min(low, before[before.size() / 100]);
        high = std::max(high, before[before.size() - 1 - (before.size() / 100)]);
    }
    if (!std::isnormal(high - low))
        return {};
    const size_t bins = std::max(binsFor(before, high - low), binsFor(now, high - low));
    const auto line = [&](const char* side, const Samples& samples) {
        return text(
            "  {:<6} {} |{}| {}", side, formatValue(low, metric.unit), bars(samples, low, high, bins), formatValue(high, metric.unit));
    };
    return (before.empty() ? "" : line("before", before) + '\n') + line("now", now);
}

} // namespace gpuci::report
