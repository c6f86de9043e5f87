#include "views/plots/ticks.h"

#include "core/format/units.h"
#include "remote/text.h"

#include <QFontMetricsF>

namespace gpuci::views {
namespace {

/// With just the decimals that tell it from a tick `step` away. `size` chooses the prefix of a time.
QString labelFor(double value, double step, double size, const QString& unit)
{
    double factor = 1;
    QString suffix;
    if (unit.endsWith('%')) {
        std::tie(factor, suffix) = std::pair(100, "%");
    } else if (const auto seconds = conversionFactor(unit, "s")) {
        suffix = size * *seconds >= 0.9995 ? "s" : size * *seconds >= 0.9995e-3 ? "ms" : size * *seconds >= 0.9995e-6 ? "µs" : "ns";
        factor = conversionFactor(unit, suffix).value_or(1);
        suffix.prepend(' ');
    } else if (step >= 1e5) {
        std::tie(factor, suffix) = size >= 1e12 ? std::pair(1e-12, " T") : size >= 1e9 ? std::pair(1e-9, " G") : std::pair(1e-6, " M");
    }
    if (std::abs(value) < step * 1e-6)
        return unit.endsWith('%') ? "0%" : "0";
    const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(step * factor) - 1e-6)), 0, 12);
    const QString number = std::abs(value * factor) < 1e12 ? text("{:.{}f}", value * factor, decimals) : text("{:.4g}", value * factor);
    return (unit == "±%" && value > 0 ? "+" : "") + number + suffix;
}

std::vector<Tick> roundTicks(const Extent& view, double wanted, const QString& unit)
{
    std::vector<Tick> ticks;
    const double rough = view.width() / std::max(wanted, 1.0);
    const double size = std::max(std::abs(view.low), std::abs(view.high));
    if (!std::isfinite(rough) || rough <= size * 1e-14)
        return ticks;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = decade * (rough > 7 * decade ? 10 : rough > 3 * decade ? 5 : rough > 1.4 * decade ? 2 : 1);
    for (auto i = std::llround(std::ceil(view.low / step)); static_cast<double>(i) * step <= view.high; ++i)
        ticks.push_back({static_cast<double>(i) * step, labelFor(static_cast<double>(i) * step, step, size, unit)});
    return ticks;
}

std::vector<Tick> logTicks(const Extent& view, double wanted, const QString& unit)
{
    const double decades = std::log10(view.high / view.low);
    if (!std::isfinite(decades) || decades < 0.9)
        return roundTicks(view, wanted, unit);
    std::vector<Tick> ticks;
    for (auto power = static_cast<int>(std::floor(std::log10(view.low))); power <= std::log10(view.high); ++power) {
        const double decade = std::pow(10, power);
        for (const double value : {decade, 2 * decade, 5 * decade})
            if (view.holds(value) && (value == decade || 3 * decades <= 1.3 * wanted))
                ticks.push_back({value, labelFor(value, decade, value, unit)});
    }
    return ticks;
}

std::vector<Tick> brokenTicks(const Axis& axis, const Extent& view, double wanted)
{
    constexpr double edge = 0.06; // the mark of the break stands there
    std::vector<Tick> ticks;
    for (size_t i = 0; i < axis.pieces.size(); ++i) {
        const Extent& piece = axis.pieces[i];
        const auto start = static_cast<double>(i);
        const Extent seen{std::max(view.low - start, edge), std::min(view.high - start, 1 - edge)};
        if (seen.empty())
            continue;
        const Extent values{piece.low + (seen.low * piece.width()), piece.low + (seen.high * piece.width())};
        const double share = wanted * seen.width() / view.width();
        std::vector<Tick> own = roundTicks(values, std::max(share, 2.5), axis.unit);
        if (share < 1.8 && !own.empty()) // room for one, which then stands clear of the next piece's
            own = {*std::ranges::min_element(own, {}, [&](const Tick& tick) { return std::abs(tick.at - values.middle()); })};
        for (const Tick& tick : own)
            ticks.push_back({axis.place(tick.at, piece.middle()), tick.label});
    }
    return ticks;
}

} // namespace

std::vector<Tick> ticksFor(const Axis& axis, const Extent& view, Qt::Orientation orientation, double pixels, const QFontMetricsF& metrics)
{
    const bool across = orientation == Qt::Horizontal;
    const double wanted = pixels / (metrics.height() * (across ? 7 : 3.2));
    const std::vector<Tick> candidates = !axis.ticks.empty() ? axis.ticks
        : !axis.pieces.empty()                               ? brokenTicks(axis, view, wanted)
        : axis.log                                           ? logTicks(view, wanted, axis.unit)
                                                             : roundTicks(view, wanted, axis.unit);
    const double longest =
        axis.ticks.empty() ? pixels : std::max(metrics.height() * 9, across ? pixels / static_cast<double>(axis.ticks.size()) * 0.85 : 0);
    // Many names take equal room, so that those left stand evenly.
    const double least = axis.ticks.size() > 12 ? metrics.horizontalAdvance(QString(axis.ticks.front().label.left(12).size(), '0')) : 0;
    std::vector<Tick> ticks;
    double taken = -HUGE_VAL;
    for (const Tick& tick : candidates) {
        const double share = axis.log ? std::log(tick.at / view.low) / std::log(view.high / view.low) : (tick.at - view.low) / view.width();
        if (!view.holds(tick.at) || share * pixels < taken)
            continue;
        const QString label = metrics.elidedText(tick.label.simplified(), Qt::ElideMiddle, longest);
        const double half = across ? (std::max(metrics.horizontalAdvance(label), least) + metrics.height()) / 2 : metrics.height() / 2;
        if ((share * pixels) - half >= taken) {
            ticks.push_back({tick.at, label});
            taken = (share * pixels) + half;
        }
    }
    return ticks;
}

} // namespace gpuci::views
