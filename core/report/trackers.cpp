// The formats of services that keep their own history. They read a missing figure as zero, so only measured rows are written.

#include "core/format/plain_text.h"
#include "core/format/units.h"
#include "core/report/writers.h"
#include "remote/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <cmath>

namespace gpuci::report {
namespace {

struct Bounded {
    double value;
    double low; ///< Of the processes' figures.
    double high;
};

template <class Convert> std::optional<Bounded> figureOf(const Finding& finding, Convert convert)
{
    if (!finding.figure)
        return std::nullopt;
    Samples values = finding.figure->processValues;
    std::ranges::transform(values, values.begin(), convert);
    const double value = convert(finding.figure->value.value);
    if (values.empty() || !std::isfinite(value) || !std::ranges::all_of(values, [](double each) { return std::isfinite(each); }))
        return std::nullopt;
    return Bounded{value, std::min(value, std::ranges::min(values)), std::max(value, std::ranges::max(values))};
}

std::optional<double> factorTo(const Finding& finding, const QString& unit)
{
    return finding.metric != nullptr ? conversionFactor(finding.metric->unit, unit) : std::nullopt;
}

QString nameFor(const Finding& finding)
{
    return oneLine(finding.name, 800) + " / " + oneLine(finding.gpu, 200);
}

} // namespace

QByteArray bencher(const Findings& findings)
{
    QJsonObject all;
    for (const Finding& finding : findings.all) {
        const auto nanoseconds = factorTo(finding, "ns");
        if (const auto figure = figureOf(finding, [&](double value) { return value * nanoseconds.value_or(1); })) {
            const QString measure = nanoseconds ? "latency" : oneLine(finding.metric->name, 64);
            all[nameFor(finding)] =
                QJsonObject{{measure, QJsonObject{{"value", figure->value}, {"lower_value", figure->low}, {"upper_value", figure->high}}}};
        }
    }
    return inertJson(QJsonDocument(all).toJson());
}

QByteArray actionBenchmark(const Findings& findings)
{
    QJsonArray all;
    for (const Finding& finding : findings.all) {
        // It compares numbers and ignores units, so a time's unit is fixed. And a whole file points one way: smaller is better.
        const auto microseconds = factorTo(finding, "us");
        const bool inverted = finding.metric != nullptr && finding.metric->better == Better::Higher;
        const auto figure = figureOf(finding, [&](double value) { return std::pow(value * microseconds.value_or(1), inverted ? -1 : 1); });
        if (!figure)
            continue;
        const QString unit = microseconds ? "us" : oneLine(finding.metric->unit, 60);
        all << QJsonObject{{"name", nameFor(finding)}, {"unit", inverted ? text("1/({})", unit.isEmpty() ? "value" : unit) : unit},
            {"value", figure->value}, {"range", text("± {:.3g}", (figure->high - figure->low) / 2)},
            {"extra",
                oneLine(text("{} on {}; processes: {}", formatValue(finding.figure->value.value, finding.metric->unit),
                    finding.row->device.name, finding.metric->processes.size()))}};
    }
    return inertJson(QJsonDocument(all).toJson());
}

} // namespace gpuci::report
