#pragma once

// A plot as a value. The *_chart files make these from results, and Canvas draws them for the window, files and reports.

#include "views/plots/swatch.h"

#include <QPen>

namespace gpuci::views {

using stats::Extent;

/// From one edge of the plot to the other, at any zoom.
inline constexpr Extent everywhere{-HUGE_VAL, HUGE_VAL};

struct Tick {
    double at = 0;
    QString label;
};

struct Axis {
    QString title = {};
    QString unit = {}; ///< Times scale from ns to s, "%" and "±%" mean shares of 1, and other units belong in the title.
    Extent range = {0, 1};
    bool log = false;
    bool fixed = false; ///< It neither zooms nor pans.
    std::vector<Tick> ticks = {}; ///< In place of round numbers.
    /// A broken axis shows only these ranges, the first between 0 and 1, the next between 1 and 2.
    std::vector<Extent> pieces = {};

    /// Where a value lies on the axis. A broken one takes the piece that holds `near`.
    double place(double value, double near) const;
    /// The values that are in view beside `near`, before any zoom.
    Extent pieceAt(double near) const;
};

/// What the pointer finds.
struct Hint {
    QString text = {};
    QString target = {}; ///< What a click chooses: a row's key or a run's id.
};

enum class Panel { Main, Lower };

/// A line, a filled shape or a set of markers.
struct Trace {
    std::vector<QPointF> points = {};
    Swatch swatch = {};
    double width = 1.6;
    double markerSize = 8;
    Panel panel = Panel::Main;
    std::function<Hint(size_t point)> hint = {};
};

struct Patch {
    Extent x = everywhere;
    Extent y = everywhere;
    QColor fill = {};
    QPen edge = Qt::NoPen;
    QString text = {}; ///< Shown where it fits.
    Hint hint = {};
    Panel panel = Panel::Main;
};

/// A level or upright line.
struct Rule {
    Extent x;
    Extent y;
    QPen pen;
    bool capped = false;
    Panel panel = Panel::Main;
};

/// Words beside a point. They move aside for earlier labels, or are left out.
struct Label {
    QPointF at;
    QString text;
    QColor colour;
    Qt::Alignment side = Qt::AlignRight | Qt::AlignBottom;
    bool ofMarker = false; ///< It takes whichever side is clear of markers and lines. Of those with the same words, one is drawn.
};

/// A named strip across the plot. The nth lies at y = n, counted downwards.
struct Lane {
    QString label = {};
    QString gpu = {};
    Swatch swatch = {};
    QString note = {}; ///< On the right.
    QColor noteColour = {};
    bool selected = false;
    Hint hint = {};
};

struct LegendEntry {
    Swatch swatch;
    QString name;
    QString detail = {}; ///< Shown if there is room.
};

struct Chart {
    /// With nothing to draw, these two say why and what to do next.
    QString title = {};
    QString caption = {};
    bool empty = false;

    Axis x = {};
    Axis y = {};
    std::optional<Axis> lower = {}; ///< The y axis of a second panel, which shares x.
    std::vector<LegendEntry> legend = {};
    std::vector<Lane> lanes = {};
    std::vector<Patch> patches = {};
    std::vector<Trace> traces = {};
    std::vector<Rule> rules = {};
    std::vector<Label> labels = {};

    static Chart nothing(const QString& why, const QString& advice) { return {why, advice, true}; }
};

inline Rule upright(double x, const QPen& pen, Extent y = everywhere)
{
    return {{x, x}, y, pen};
}

inline Rule level(double y, const QPen& pen, Extent x = everywhere)
{
    return {x, {y, y}, pen};
}

/// Marks these points as selected.
Trace ring(std::vector<QPointF> points, const Look& look);

/// Black or white, whichever reads better on `fill`.
QColor inkOn(const QColor& fill);

/// An axis for a metric's values: "Time", or "speed (tok/s), higher is better".
Axis axisFor(const Metric& metric);

/// Says why a row has nothing to plot.
Chart unmeasured(const Row& row);

} // namespace gpuci::views
