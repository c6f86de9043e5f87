#include "core/words/units.h"

#include "remote/text.h"

#include <QStringList>
#include <cmath>
#include <map>

namespace gpuci {
namespace {

std::optional<double> secondsIn(const QString& unit)
{
    static const std::map<QString, double> units{{"ns", 1e-9}, {"nsec", 1e-9}, {"nanoseconds", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},
        {"μs", 1e-6}, {"usec", 1e-6}, {"microseconds", 1e-6}, {"ms", 1e-3}, {"msec", 1e-3}, {"milliseconds", 1e-3}, {"s", 1}, {"sec", 1},
        {"secs", 1}, {"second", 1}, {"seconds", 1}, {"min", 60}, {"h", 3600}};
    const auto found = units.find(unit);
    return found != units.end() ? std::optional(found->second) : std::nullopt;
}

/// Each base that the unit may be a multiple of, since the P of "Pixels/s" looks like a prefix too.
std::map<QString, double> basesOf(QString unit)
{
    static const std::map<QString, double> prefixes{{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}, {"P", 1e15},
        {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
    unit.replace("FLOPS", "FLOP/s");
    std::map<QString, double> bases;
    for (const auto& [prefix, factor] : prefixes)
        if (const QString base = unit.mid(prefix.size());
            unit.startsWith(prefix) && (base == "B" || base == "FLOP" || base == "Hz" || base.endsWith("/s")))
            bases[base] = factor;
    return bases;
}

QString significant(double value, int digits)
{
    const double rounded = std::abs(value) * (1 + (0.5 * std::pow(10, -digits)));
    const int whole = std::isnormal(rounded) ? static_cast<int>(std::floor(std::log10(rounded))) + 1 : 1;
    return text("{:.{}f}", value, std::clamp(digits - whole, 0, 12));
}

/// `prefixes` go up by thousands from `smallest`.
QString scaled(double value, double smallest, const QStringList& prefixes, const QString& unit, int digits)
{
    value /= smallest;
    qsizetype step = 0;
    for (; step + 1 < prefixes.size() && std::abs(value) >= 1000 - (0.5 * std::pow(10, 3 - digits)); ++step)
        value /= 1000;
    return text("{} {}{}", significant(value, digits), prefixes[step], unit).trimmed();
}

} // namespace

std::optional<double> conversionFactor(const QString& from, const QString& to)
{
    const auto a = secondsIn(from);
    const auto b = secondsIn(to);
    if (from == to)
        return 1;
    if (a || b)
        return a && b ? std::optional(*a / *b) : std::nullopt;
    const std::map<QString, double> wanted = basesOf(to);
    for (const auto& [base, factor] : basesOf(from))
        if (wanted.contains(base))
            return factor / wanted.at(base);
    return std::nullopt;
}

QString formatValue(double value, const QString& unit)
{
    if (!std::isfinite(value))
        return "-";
    if (const auto seconds = secondsIn(unit))
        return scaled(value * *seconds, 1e-9, {"n", "µ", "m", ""}, "s", 4);
    return scaled(value, 1, {""}, unit, 4);
}

QString formatRate(double perSecond, const QString& unit)
{
    // Bandwidth is quoted in GB/s, however high.
    return unit == "B" ? scaled(perSecond, 1e9, {"G"}, "B/s", 3) : scaled(perSecond, 1e6, {"M", "G", "T", "P"}, unit + "/s", 3);
}

QString formatAmount(double amount, const QString& unit)
{
    return amount == 0 ? "0 " + unit : scaled(amount, 1, {"", "k", "M", "G", "T", "P"}, unit, 3);
}

QString formatIntensity(double flopsPerByte)
{
    return significant(flopsPerByte, 3) + " FLOP/B";
}

QString formatShare(double share)
{
    return text("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0);
}

QString formatChange(double change)
{
    if (std::abs(change) < 0.00005) // too small to have a sign
        return "0.00%";
    return text("{:+.{}f}%", 100 * change, std::abs(change) < 0.1 ? 2 : 1);
}

} // namespace gpuci
