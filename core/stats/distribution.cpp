#include "core/stats/distribution.h"

#include "core/stats/change_points.h"

namespace gpuci::stats {
namespace {

/// The usual distance between distinct values, if most values repeat.
double stepOf(Values sorted)
{
    constexpr double roundingError = 1e-6; // some timers answer in single precision
    std::vector<double> steps;
    for (size_t i = 1; i < sorted.size(); ++i)
        if (const double step = sorted[i] - sorted[i - 1]; step > roundingError * std::abs(sorted[i]))
            steps.push_back(step);
    if (steps.empty() || 2 * steps.size() > sorted.size())
        return 0;
    // Outliers lie many steps apart, so only the shortest distances count.
    std::erase_if(steps, [shortest = std::ranges::min(steps)](double step) { return step > 1.5 * shortest; });
    return median(steps);
}

} // namespace

Extent Extent::padded(double share, double least) const
{
    if (empty())
        return {0, 1};
    double half = std::max(width() * (0.5 + share), std::abs(middle()) * least / 2);
    if (half <= std::abs(middle()) * 1e-9)
        half = middle() == 0 ? 1 : std::abs(middle()) * 0.005;
    return {middle() - half, middle() + half};
}

Distribution::Distribution(std::span<const std::vector<double>> groups)
{
    for (const std::vector<double>& group : groups)
        m_sorted.insert(m_sorted.end(), group.begin(), group.end());
    std::erase_if(m_sorted, [](double value) { return !std::isfinite(value); });
    std::sort(m_sorted.data(), m_sorted.data() + m_sorted.size());
    m_step = stepOf(m_sorted);
}

double Distribution::quantile(double share) const
{
    if (m_sorted.empty())
        return std::nan("");
    const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(count() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(m_sorted[below], m_sorted[std::min(below + 1, count() - 1)], place - static_cast<double>(below));
}

size_t Distribution::countWithin(const Extent& extent) const
{
    return extent.empty()
        ? 0
        : static_cast<size_t>(std::ranges::upper_bound(m_sorted, extent.high) - std::ranges::lower_bound(m_sorted, extent.low));
}

Extent Distribution::within(double ranges) const
{
    const Extent fences{quantile(0.25) - (ranges * interquartileRange()), quantile(0.75) + (ranges * interquartileRange())};
    if (countWithin(fences) == 0)
        return {};
    return {*std::ranges::lower_bound(m_sorted, fences.low), *(std::ranges::upper_bound(m_sorted, fences.high) - 1)};
}

Extent Distribution::bulk() const
{
    constexpr size_t few = 100; // among fewer, any one sample is a percent or more
    Extent extent = within(4);
    extent.include({quantile(count() < few ? 0 : 0.01), quantile(count() < few ? 1 : 0.99)});
    return extent;
}

Bins Distribution::binsFor(const Extent& extent, size_t most) const
{
    constexpr double fewest = 24;
    // Freedman and Diaconis (1981).
    const double wanted = m_sorted.empty() ? 0 : 2 * interquartileRange() / std::cbrt(static_cast<double>(count()));
    double width = std::max(std::min(wanted, extent.width() / fewest), extent.width() / static_cast<double>(most));
    if (!(width > 0) || !std::isfinite(width))
        return {};
    double start = extent.low;
    if (m_step > 0 && m_step < extent.width()) {
        width = std::ceil(width / m_step) * m_step;
        const double edge = m_sorted[count() / 2] - (m_step / 2);
        start = edge - (std::ceil((edge - extent.low) / width) * width);
    }
    return {start, width, static_cast<size_t>((extent.high - start) / width) + 1};
}

std::vector<double> Distribution::histogram(const Bins& bins) const
{
    std::vector<double> shares(bins.count);
    auto from = std::ranges::lower_bound(m_sorted, bins.start);
    for (size_t i = 0; i < bins.count && from != m_sorted.end(); ++i) {
        const auto to = std::lower_bound(from, m_sorted.end(), bins.edge(i + 1));
        shares[i] = static_cast<double>(to - from) / static_cast<double>(count());
        from = to;
    }
    return shares;
}

std::vector<double> Distribution::density(const Bins& bins) const
{
    const std::vector<double> shares = histogram(bins);
    std::vector<double> heights(bins.count);
    if (m_sorted.empty())
        return heights;
    // Silverman's rule (1986), but never so narrow that the timer's steps show.
    const double bandwidth = 0.9 * (interquartileRange() / 1.34) * std::pow(static_cast<double>(count()), -0.2);
    const double spread = std::max({bandwidth, 0.6 * std::min(m_step, bins.width * 12), bins.width}) / bins.width;
    std::vector<double> kernel(bins.count);
    for (size_t i = 0; i < bins.count; ++i)
        kernel[i] = std::exp(-0.5 * std::pow(static_cast<double>(i) / spread, 2));
    double peak = 0;
    for (size_t i = 0; i < bins.count; ++i) {
        for (size_t j = 0; j < bins.count; ++j)
            heights[i] += shares[j] * kernel[i > j ? i - j : j - i];
        peak = std::max(peak, heights[i]);
    }
    for (double& height : heights)
        height = peak > 0 ? height / peak : 0;
    return heights;
}

std::vector<Extent> clusters(std::vector<Extent> extents)
{
    std::erase_if(extents, [](const Extent& extent) { return extent.empty(); });
    std::ranges::sort(extents, {}, &Extent::low);
    std::vector<Extent> parts;
    Extent whole;
    for (const Extent& extent : extents) {
        whole.include(extent);
        parts.push_back(extent);
        while (parts.size() > 1) {
            Extent& before = parts[parts.size() - 2];
            if (parts.back().low - before.high > std::max(before.width(), parts.back().width()))
                break;
            before.include(parts.back());
            parts.pop_back();
        }
    }
    double filled = 0;
    for (const Extent& part : parts)
        filled += part.width();
    return filled > whole.width() / 4 && !parts.empty() ? std::vector{whole} : parts;
}

double meanMargin(Values values)
{
    const auto count = static_cast<double>(values.size());
    return tQuantile(0.975, count - 1) * std::sqrt(variance(values) / count);
}

} // namespace gpuci::stats
