#pragma once

#include "views/plots/chart.h"

#include <QFont>

namespace gpuci::views {

/// A chart's title, caption and legend, laid out for a width.
class Heading {
public:
    Heading() = default;
    Heading(const Chart& chart, const QFont& font, double width);

    int height() const { return m_height; }
    void draw(QPainter& painter, const QPointF& corner, const QPalette& palette) const;

private:
    struct Words {
        QPointF at; ///< Its left, half way up.
        QString text;
        std::optional<Swatch> swatch = {};
        bool title = false;
    };

    double layOutLegend(const std::vector<LegendEntry>& legend, double top, double width);

    QFont m_font;
    std::vector<Words> m_words;
    int m_height = 0;
};

} // namespace gpuci::views
