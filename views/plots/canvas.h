#pragma once

// This includes QCustomPlot, which is slow to compile. Views use Plot instead.

#include "views/plots/heading.h"
#include "views/plots/marks.h"
#include "views/plots/plot_library.h"

namespace gpuci::views {

/// Draws a Chart, in the colours of its own palette.
class Canvas : public QCustomPlot {
public:
    explicit Canvas(QWidget* parent = nullptr);

    /// The user's zoom outlasts a chart that only brings more of the same data.
    void setChart(Chart chart);
    const Chart& chart() const { return m_chart; }
    void resetZoom();

    Frame frame(Panel panel = Panel::Main) const;
    std::optional<Hit> hit(const QPointF& position) const;
    /// Draws a ring around this pixel, on the screen only.
    void setHover(const std::optional<QPointF>& point);
    /// The room above and below the main panel, when the picture is this wide.
    int roomAroundPanel(const Chart& chart, int width) const;

protected:
    void updateLayout() override;
    void paintEvent(QPaintEvent* event) override;

private:
    void addPainting(const QString& layer, std::function<void(QCPPainter&)> paint);
    void drawPanels(QCPPainter& painter, void (*draw)(QPainter&, const Chart&, const Frame&, const QPalette&)) const;
    void drawSurround(QCPPainter& painter) const;
    void arrangePanels();
    void dress(QCPAxis& axis, const Axis& wanted, bool labelled);
    void addTrace(const Trace& trace);
    QFont chartFont() const;

    Chart m_chart;
    Heading m_heading;
    LaneColumns m_columns;
    QCPAxisRect* m_lower = nullptr;
    QCPMarginGroup* m_margins;
    std::optional<QPointF> m_hover;
};

} // namespace gpuci::views
