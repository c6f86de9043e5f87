#include "views/plots/canvas.h"

#include "views/plots/ticks.h"
#include "views/theme/theme.h"

namespace gpuci::views {
namespace {

constexpr int border = 10;

class Painting : public QCPLayerable {
public:
    Painting(QCustomPlot* plot, const QString& layer, std::function<void(QCPPainter&)> paint)
        : QCPLayerable(plot, layer)
        , m_paint(std::move(paint))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setRenderHint(QPainter::Antialiasing); }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

private:
    std::function<void(QCPPainter&)> m_paint;
};

class Ticker : public QCPAxisTicker {
public:
    explicit Ticker(std::function<std::vector<Tick>(const Extent&)> ticks)
        : m_ticks(std::move(ticks))
    {
    }

    void generate(const QCPRange& range, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/, QVector<double>& places,
        QVector<double>* /*subTicks*/, QVector<QString>* labels) override
    {
        places.clear();
        QVector<QString> words;
        for (const Tick& tick : m_ticks({range.lower, range.upper})) {
            places << tick.at;
            words << tick.label;
        }
        if (labels != nullptr)
            *labels = words;
    }

private:
    std::function<std::vector<Tick>(const Extent&)> m_ticks;
};

Extent viewOf(const QCPAxis* axis)
{
    return {axis->range().lower, axis->range().upper};
}

bool sameScale(const Axis& a, const Axis& b)
{
    return a.title == b.title && a.log == b.log && a.pieces == b.pieces && a.fixed == b.fixed;
}

} // namespace

Canvas::Canvas(QWidget* parent)
    : QCustomPlot(parent)
    , m_margins(new QCPMarginGroup(this))
{
    setPlottingHints(QCP::phNone); // cached labels blur at fractional scales
    setAutoAddPlottableToLegend(false);
    setNoAntialiasingOnDrag(false);
    plotLayout()->setRowSpacing(0);
    plotLayout()->setAutoMargins(QCP::msNone);
    axisRect()->setMarginGroup(QCP::msLeft | QCP::msRight, m_margins);
    addLayer("patches", layer("main"), limBelow);
    addLayer("marks", layer("main"), limAbove);
    addPainting("patches", [this](QCPPainter& painter) { drawPanels(painter, drawPatches); });
    addPainting("marks", [this](QCPPainter& painter) { drawPanels(painter, drawMarks); });
    addPainting("marks", [this](QCPPainter& painter) { drawSurround(painter); });
    addPainting("overlay", [this](QCPPainter& painter) {
        if (m_hover && !painter.modes().testFlag(QCPPainter::pmNoCaching))
            drawMarker(painter, *m_hover, 14, {.colour = palette().color(QPalette::Text), .marker = Marker::Circle, .hollow = true});
    });
}

void Canvas::addPainting(const QString& layer, std::function<void(QCPPainter&)> paint)
{
    new Painting(this, layer, std::move(paint));
}

QFont Canvas::chartFont() const
{
    // In pixels, so that a file's resolution does not change the layout.
    QFont sized = font();
    sized.setPixelSize(fontInfo().pixelSize());
    return sized;
}

void Canvas::setChart(Chart chart)
{
    const Frame before = frame();
    const bool sameSubject = chart.title == m_chart.title && sameScale(chart.x, m_chart.x) && sameScale(chart.y, m_chart.y);
    const bool keepX = sameSubject && before.x != m_chart.x.range;
    const bool keepY = sameSubject && before.y != m_chart.y.range && !chart.y.fixed;
    m_chart = std::move(chart);
    m_hover.reset();

    clearPlottables();
    arrangePanels();
    setBackground(palette().color(QPalette::Base));
    selectionRect()->setPen(QPen(palette().color(QPalette::Highlight)));
    selectionRect()->setBrush(withAlpha(palette().color(QPalette::Highlight), 0.15));
    dress(*xAxis, m_chart.x, m_lower == nullptr);
    dress(*yAxis, m_chart.y, m_chart.lanes.empty());
    yAxis->setRangeReversed(!m_chart.lanes.empty());
    yAxis->grid()->setVisible(m_chart.lanes.empty());
    const Qt::Orientations free = m_chart.y.fixed ? Qt::Horizontal : Qt::Horizontal | Qt::Vertical;
    axisRect()->setRangeDrag(free);
    axisRect()->setRangeZoomAxes(xAxis, m_chart.y.fixed ? nullptr : yAxis);
    axisRect()->setRangeZoom(free);
    if (m_lower != nullptr) {
        dress(*m_lower->axis(QCPAxis::atBottom), m_chart.x, true);
        dress(*m_lower->axis(QCPAxis::atLeft), *m_chart.lower, true);
    }
    for (const Trace& trace : m_chart.traces)
        addTrace(trace);
    if (keepX)
        xAxis->setRange(before.x.low, before.x.high);
    if (keepY)
        yAxis->setRange(before.y.low, before.y.high);
}

void Canvas::arrangePanels()
{
    if (m_lower != nullptr && !m_chart.lower) {
        plotLayout()->remove(std::exchange(m_lower, nullptr));
        plotLayout()->simplify();
    } else if (m_lower == nullptr && m_chart.lower) {
        m_lower = new QCPAxisRect(this);
        plotLayout()->addElement(1, 0, m_lower);
        plotLayout()->setRowStretchFactor(1, 0.42);
        m_lower->setLayer("background");
        m_lower->setMarginGroup(QCP::msLeft | QCP::msRight, m_margins);
        m_lower->setMinimumMargins({0, 4, 0, 0});
        QCPAxis* shared = m_lower->axis(QCPAxis::atBottom);
        m_lower->setRangeDrag(Qt::Horizontal);
        m_lower->setRangeZoomAxes(shared, nullptr);
        for (QCPAxis* axis : m_lower->axes()) {
            axis->setLayer("axes");
            axis->grid()->setLayer("grid");
        }
        for (const auto& [from, to] : {std::pair(xAxis, shared), std::pair(shared, xAxis)})
            connect(from, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), to, qOverload<const QCPRange&>(&QCPAxis::setRange));
    }
}

void Canvas::dress(QCPAxis& axis, const Axis& wanted, bool labelled)
{
    const QColor paper = palette().color(QPalette::Base);
    const QColor ink = palette().color(QPalette::Text);
    const bool across = axis.orientation() == Qt::Horizontal;
    const bool silent = !across && !labelled;
    axis.setScaleType(wanted.log ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setRange(wanted.range.low, wanted.range.high);
    axis.setTicker(QSharedPointer<Ticker>::create([this, &axis, wanted, across](const Extent& view) {
        const int pixels = across ? axis.axisRect()->width() : axis.axisRect()->height();
        return ticksFor(wanted, view, axis.orientation(), std::max(pixels, 40), QFontMetricsF(chartFont()));
    }));
    axis.setNumberFormat("g"); // or a commit such as 763e5d5 is set as a power of ten
    axis.setTickLabels(labelled);
    axis.setTicks(!silent);
    axis.setSubTicks(false);
    axis.setTickLength(0, 4);
    axis.setPadding(across ? 4 : border - 2);
    axis.setLabelPadding(across ? 3 : 7);
    axis.setBasePen(silent ? QPen(Qt::NoPen) : QPen(blend(paper, ink, 0.4), 0));
    axis.setTickPen(QPen(blend(paper, ink, 0.4), 0));
    axis.setTickLabelFont(chartFont());
    axis.setLabelFont(chartFont());
    axis.setTickLabelColor(blend(paper, ink, 0.78));
    axis.setLabelColor(blend(paper, ink, 0.78));
    axis.grid()->setPen(QPen(blend(paper, ink, 0.08), 0));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

void Canvas::addTrace(const Trace& trace)
{
    const Swatch& swatch = trace.swatch;
    if (swatch.line == Qt::NoPen && !swatch.fill.isValid() && swatch.marker != Marker::Dot)
        return;
    const QCPAxisRect* panel = trace.panel == Panel::Lower ? m_lower : axisRect();
    QVector<double> x;
    QVector<double> y;
    for (const QPointF& point : trace.points) {
        x << point.x();
        y << point.y();
    }
    QCPAbstractPlottable* plottable = nullptr;
    if (swatch.fill.isValid()) {
        auto* shape = new QCPCurve(panel->axis(QCPAxis::atBottom), panel->axis(QCPAxis::atLeft));
        shape->setData(x, y);
        shape->setBrush(swatch.fill);
        plottable = shape;
    } else {
        // A graph thins its points to what the pixels can show.
        auto* graph = new QCPGraph(panel->axis(QCPAxis::atBottom), panel->axis(QCPAxis::atLeft));
        graph->setData(x, y, true);
        graph->setLineStyle(swatch.line == Qt::NoPen ? QCPGraph::lsNone : QCPGraph::lsLine);
        if (swatch.marker == Marker::Dot)
            graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, QPen(Qt::NoPen), QBrush(swatch.colour), trace.markerSize));
        plottable = graph;
    }
    // Qt is slow to stroke a wide line that zigzags across the plot.
    const double width = trace.points.size() > 500 ? 1 : trace.width;
    plottable->setPen(QPen(swatch.colour, width, swatch.line, Qt::FlatCap, Qt::BevelJoin));
    plottable->setSelectable(QCP::stNone);
}

void Canvas::resetZoom()
{
    xAxis->setRange(m_chart.x.range.low, m_chart.x.range.high);
    yAxis->setRange(m_chart.y.range.low, m_chart.y.range.high);
    replot();
}

int Canvas::roomAroundPanel(const Chart& chart, int width) const
{
    return Heading(chart, chartFont(), width - (2 * border)).height() + (2 * QFontMetrics(chartFont()).height()) + 30;
}

void Canvas::updateLayout()
{
    const QFontMetricsF metrics(chartFont());
    m_heading = Heading(m_chart, chartFont(), viewport().width() - (2 * border));
    m_columns = LaneColumns(m_chart.lanes, metrics, viewport().width());
    plotLayout()->setMargins({0, m_heading.height() + 6, 0, 0});
    const int right = std::max(qRound(m_columns.note) + border, qRound(metrics.height() * 2.6)); // the last tick's label overhangs
    axisRect()->setMinimumMargins({qRound(m_columns.label + m_columns.gpu) + border, 8, right, 6});

    // Ticks and titles depend on the panels' sizes, and those on the ticks, so the second pass settles them.
    for (int pass = 0; pass < 2; ++pass) {
        const auto entitle = [&](QCPAxis* axis, const QString& title) {
            const int room = axis->orientation() == Qt::Horizontal ? axis->axisRect()->width() : axis->axisRect()->height() + 16;
            axis->setLabel(metrics.elidedText(title.simplified(), Qt::ElideRight, room));
        };
        entitle(xAxis, m_lower != nullptr ? QString() : m_chart.x.title);
        entitle(yAxis, m_chart.y.title);
        if (m_lower != nullptr) {
            entitle(m_lower->axis(QCPAxis::atBottom), m_chart.x.title);
            entitle(m_lower->axis(QCPAxis::atLeft), m_chart.lower->title);
        }
        QCustomPlot::updateLayout();
    }
}

void Canvas::paintEvent(QPaintEvent* event)
{
    if (bufferDevicePixelRatio() != devicePixelRatioF()) { // the window has moved to another screen
        setBufferDevicePixelRatio(devicePixelRatioF());
        replot();
    }
    QCustomPlot::paintEvent(event);
}

Frame Canvas::frame(Panel panel) const
{
    const QCPAxisRect* rect = panel == Panel::Lower ? m_lower : axisRect();
    const QCPAxis* up = rect->axis(QCPAxis::atLeft);
    // QCustomPlot counts upwards from the rectangle's last row of pixels.
    return {QRectF(rect->rect()).translated(0.5, -0.5), viewOf(xAxis), viewOf(up), m_chart.x.log, up->scaleType() == QCPAxis::stLogarithmic,
        up->rangeReversed(), panel};
}

void Canvas::drawPanels(QCPPainter& painter, void (*draw)(QPainter&, const Chart&, const Frame&, const QPalette&)) const
{
    painter.setFont(chartFont());
    for (const Panel panel : {Panel::Main, Panel::Lower}) {
        if (panel == Panel::Main || m_lower != nullptr) {
            painter.setClipRect(frame(panel).area);
            draw(painter, m_chart, frame(panel), palette());
        }
    }
}

void Canvas::drawSurround(QCPPainter& painter) const
{
    if (painter.modes().testFlag(QCPPainter::pmVectorized)) {
        // Qt's SVG has no clipping, so whatever a zoom pushed out of the main panel is painted over.
        QPainterPath surround;
        surround.addRect(viewport());
        surround.addRect(axisRect()->rect());
        painter.fillPath(surround, palette().color(QPalette::Base));
        if (m_lower != nullptr) {
            drawPatches(painter, m_chart, frame(Panel::Lower), palette());
            drawMarks(painter, m_chart, frame(Panel::Lower), palette());
        }
    }
    painter.setFont(chartFont());
    drawLanes(painter, m_chart, frame(), m_columns, palette());
    m_heading.draw(painter, {border, 6}, palette());
}

std::optional<Hit> Canvas::hit(const QPointF& position) const
{
    const bool below = m_lower != nullptr && position.y() > m_lower->top();
    return hitAt(position, m_chart, frame(below ? Panel::Lower : Panel::Main));
}

void Canvas::setHover(const std::optional<QPointF>& point)
{
    if (std::exchange(m_hover, point) != point)
        layer("overlay")->replot();
}

} // namespace gpuci::views
