#pragma once

// Paints the parts of a chart that QCustomPlot has no plottable for.

#include "views/plots/chart.h"

#include <QFontMetricsF>
#include <QRectF>

namespace gpuci::views {

/// Where a panel lies in the picture, and what it shows at the present zoom.
struct Frame {
    QRectF area;
    Extent x;
    Extent y;
    bool logX = false;
    bool logY = false;
    bool downwards = false;
    Panel panel = Panel::Main;

    bool shows(const QPointF& point) const { return x.holds(point.x()) && y.holds(point.y()); }
    /// Infinities lie just outside the area.
    QPointF pixel(const QPointF& point) const;
    QRectF pixels(const Extent& across, const Extent& up) const;
};

void drawPatches(QPainter& painter, const Chart& chart, const Frame& frame, const QPalette& palette);
/// Rules, markers, the breaks of the axis, and labels.
void drawMarks(QPainter& painter, const Chart& chart, const Frame& frame, const QPalette& palette);

/// The room that the lanes' words need on either side of the plot.
struct LaneColumns {
    LaneColumns() = default;
    LaneColumns(const std::vector<Lane>& lanes, const QFontMetricsF& metrics, double pictureWidth);

    double label = 0;
    double gpu = 0;
    double note = 0;
};

void drawLanes(QPainter& painter, const Chart& chart, const Frame& frame, const LaneColumns& columns, const QPalette& palette);

struct Hit {
    Hint hint;
    std::optional<QPointF> point; ///< In pixels, for a point of a trace.
};

/// The nearest point within reach, or else the patch or lane under `position`.
std::optional<Hit> hitAt(const QPointF& position, const Chart& chart, const Frame& frame);

} // namespace gpuci::views
