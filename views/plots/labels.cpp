#include "views/plots/labels.h"

#include "views/theme/theme.h"

#include <QPainter>
#include <QSet>

namespace gpuci::views {
namespace {

/// Finds each label a box that no earlier one has.
class LabelRoom {
public:
    LabelRoom(const Chart& chart, const Frame& frame)
        : m_frame(frame)
    {
        if (std::ranges::none_of(chart.labels, &Label::ofMarker))
            return;
        for (const Trace& trace : chart.traces)
            for (const QPointF& point : trace.points)
                if (frame.shows(point))
                    m_points.push_back(frame.pixel(point));
    }

    std::optional<QRectF> take(const Label& label, const QSizeF& size)
    {
        QRectF box({}, size);
        box.moveCenter(m_frame.pixel(label.at));
        const std::optional<QRectF> found = label.ofMarker ? clearSide(box) : onItsSide(label, box);
        if (found)
            m_taken.push_back(*found);
        return found;
    }

private:
    bool free(const QRectF& box) const
    {
        return m_frame.area.contains(box) && std::ranges::none_of(m_taken, [&](const QRectF& other) { return other.intersects(box); });
    }

    std::optional<QRectF> onItsSide(const Label& label, QRectF box) const
    {
        const QRectF room = m_frame.area.adjusted(1, 1, -1, -1);
        const bool left =
            label.side.testFlag(Qt::AlignLeft) || (std::isfinite(label.at.x()) && box.center().x() + box.width() + 2 > room.right());
        if (label.side.testAnyFlags(Qt::AlignLeft | Qt::AlignRight))
            box.translate((left ? -1 : 1) * ((box.width() / 2) + 2), 0);
        const double down = label.side.testFlag(Qt::AlignTop) ? -1 : 1;
        box.translate(0, down * ((box.height() / 2) + 2));
        box.moveLeft(std::max(room.left(), std::min(box.left(), room.right() - box.width())));
        box.moveTop(std::max(room.top(), std::min(box.top(), room.bottom() - box.height())));
        for (int tries = 0; tries < 3 && !free(box); ++tries)
            box.translate(0, down * (box.height() + 1));
        return free(box) ? std::optional(box) : std::nullopt;
    }

    std::optional<QRectF> clearSide(const QRectF& centred) const
    {
        constexpr double marker = 5;
        const double x = (centred.width() / 2) + marker + 4;
        const double y = (centred.height() / 2) + marker + 4;
        for (const QPointF& side : {QPointF(x, 0), QPointF(-x, 0), QPointF(x - marker, y - marker), QPointF(0, y), QPointF(0, -y)}) {
            const QRectF box = centred.translated(side);
            const QRectF wider = box.adjusted(1 - marker, 2 - marker, marker - 1, marker - 2);
            if (free(box) && std::ranges::none_of(m_points, [&](const QPointF& point) { return wider.contains(point); }))
                return box;
        }
        return std::nullopt;
    }

    Frame m_frame;
    std::vector<QPointF> m_points;
    std::vector<QRectF> m_taken;
};

} // namespace

void drawLabels(QPainter& painter, const Chart& chart, const Frame& frame, const QPalette& palette)
{
    const QFontMetricsF metrics(painter.font());
    LabelRoom room(chart, frame);
    QSet<QString> named;
    for (const Label& label : chart.labels) {
        if (label.ofMarker && named.contains(label.text))
            continue;
        if ((std::isfinite(label.at.x()) && !frame.x.holds(label.at.x())) || (std::isfinite(label.at.y()) && !frame.y.holds(label.at.y())))
            continue;
        const QString words =
            metrics.elidedText(label.text.simplified(), Qt::ElideMiddle, frame.area.width() * (label.ofMarker ? 0.35 : 0.5));
        if (const auto box = room.take(label, {metrics.horizontalAdvance(words) + 6, metrics.height() + 1})) {
            named << label.text;
            painter.fillRect(*box, withAlpha(palette.color(QPalette::Base), 0.8));
            painter.setPen(label.colour);
            painter.drawText(*box, Qt::AlignCenter, words);
        }
    }
}

} // namespace gpuci::views
