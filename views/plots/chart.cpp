#include "views/plots/chart.h"

#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"

namespace gpuci::views {
namespace {

size_t pieceNear(const std::vector<Extent>& pieces, double value)
{
    const auto distance = [&](const Extent& piece) { return std::max(piece.low - value, value - piece.high); };
    return static_cast<size_t>(std::ranges::min_element(pieces, {}, distance) - pieces.begin());
}

} // namespace

double Axis::place(double value, double near) const
{
    if (pieces.empty())
        return value;
    const size_t piece = pieceNear(pieces, near);
    return static_cast<double>(piece) + std::clamp((value - pieces[piece].low) / pieces[piece].width(), 0.0, 1.0);
}

Extent Axis::pieceAt(double near) const
{
    return pieces.empty() ? range : pieces[pieceNear(pieces, near)];
}

Trace ring(std::vector<QPointF> points, const Look& look)
{
    return {.points = std::move(points), .swatch = {.colour = look.ink(), .marker = Marker::Circle, .hollow = true}, .markerSize = 17};
}

QColor inkOn(const QColor& fill)
{
    return qGray(fill.rgb()) < 108 ? Qt::white : Qt::black;
}

Axis axisFor(const Metric& metric)
{
    const bool timed = conversionFactor(metric.unit, "s").has_value();
    QString title = metric.name == "time" ? "Time" : metric.name;
    if (!timed && !metric.unit.isEmpty())
        title += text(" ({})", metric.unit);
    if (metric.better == Better::Higher && !metric.counter)
        title += ", higher is better";
    return {title, timed ? metric.unit : QString()};
}

Chart unmeasured(const Row& row)
{
    if (row.result->status == Status::Pass)
        return Chart::nothing(
            "Nothing was measured", text("{} passed on {}, but has no samples. Choose another case.", row.label, row.gpu.name()));
    return Chart::nothing(text("No samples: {}", statusWords(*row.result)),
        text("{} gave no result on {}. The reason is shown below.", row.label, row.gpu.name()));
}

} // namespace gpuci::views
