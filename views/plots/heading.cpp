#include "views/plots/heading.h"

#include "remote/text.h"
#include "views/theme/theme.h"

#include <QPainter>

namespace gpuci::views {
namespace {

constexpr double spacing = 14;

double widthOf(const Swatch& swatch)
{
    return swatch.line != Qt::NoPen && !swatch.fill.isValid() ? 30 : 17;
}

void drawSwatch(QPainter& painter, const QPointF& left, const Swatch& swatch)
{
    const QPointF right = left + QPointF(widthOf(swatch) - 5, 0);
    painter.setPen(QPen(swatch.colour, swatch.fill.isValid() ? 1 : 1.6, swatch.line));
    if (swatch.fill.isValid()) {
        painter.setBrush(swatch.fill);
        painter.drawRect(QRectF(left - QPointF(0, 5), right + QPointF(0, 5)));
    } else if (swatch.line != Qt::NoPen) {
        painter.drawLine(left, right);
    }
    drawMarker(painter, (left + right) / 2, swatch.marker == Marker::Dot ? 5 : 9, swatch);
}

} // namespace

Heading::Heading(const Chart& chart, const QFont& font, double width)
    : m_font(font)
{
    const QFontMetricsF plain(font);
    const QFontMetricsF strong(bold(font));
    const double line = plain.height() + 4;
    double y = line / 2;
    const QString title = strong.elidedText(chart.title.simplified(), Qt::ElideMiddle, width);
    m_words.push_back({{0, y}, title, {}, true});
    if (!chart.caption.isEmpty()) {
        const double start = strong.horizontalAdvance(title) + spacing;
        const bool beside = start + plain.horizontalAdvance(chart.caption) <= width;
        y += beside ? 0 : line;
        m_words.push_back({{beside ? start : 0, y}, plain.elidedText(chart.caption.simplified(), Qt::ElideRight, width)});
    }
    m_height = qRound(layOutLegend(chart.legend, y, width) + (line / 2));
}

double Heading::layOutLegend(const std::vector<LegendEntry>& legend, double top, double width)
{
    constexpr int mostLines = 3;
    const QFontMetricsF metrics(m_font);
    const double line = metrics.height() + 4;
    const auto longName = [](const LegendEntry& entry) {
        return entry.detail.isEmpty() ? entry.name : text("{} ({})", entry.name, entry.detail);
    };
    double whole = 0;
    for (const LegendEntry& entry : legend)
        whole += widthOf(entry.swatch) + metrics.horizontalAdvance(longName(entry)) + spacing;

    QPointF next(width, top);
    int lines = 0;
    for (size_t i = 0; i < legend.size(); ++i) {
        const LegendEntry& entry = legend[i];
        // Where one target has several devices, only the detail tells them apart.
        const bool full = whole <= width || std::ranges::count(legend, entry.name, &LegendEntry::name) > 1;
        const QString name = metrics.elidedText((full ? longName(entry) : entry.name).simplified(), Qt::ElideMiddle,
            whole <= width ? width : (width / 3) - widthOf(entry.swatch) - spacing);
        const double needed = widthOf(entry.swatch) + metrics.horizontalAdvance(name);
        const QString rest = text("and {} more", legend.size() - i);
        if (lines == mostLines && next.x() + needed + (i + 1 < legend.size() ? spacing + metrics.horizontalAdvance(rest) : 0) > width) {
            m_words.push_back({next, rest});
            break;
        }
        if (next.x() + needed > width) {
            next = {0, next.y() + line};
            ++lines;
        }
        m_words.push_back({next, name, entry.swatch});
        next.rx() += needed + spacing;
    }
    return next.y();
}

void Heading::draw(QPainter& painter, const QPointF& corner, const QPalette& palette) const
{
    const QFontMetricsF metrics(m_font);
    for (const Words& words : m_words) {
        if (words.swatch)
            drawSwatch(painter, corner + words.at, *words.swatch);
        painter.setFont(words.title ? bold(m_font) : m_font);
        painter.setPen(toneColour(words.title || words.swatch ? Tone::Plain : Tone::Faint, palette));
        painter.drawText(
            corner + words.at + QPointF(words.swatch ? widthOf(*words.swatch) : 0, metrics.ascent() - (metrics.height() / 2)), words.text);
    }
}

} // namespace gpuci::views
