#include "views/plots/plot.h"

#include "core/text/input_error.h"
#include "views/plots/canvas.h"
#include "views/plots/pictures.h"
#include "views/theme/empty_state.h"
#include "views/theme/theme.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QFileInfo>
#include <QToolTip>

namespace gpuci::views {

Plot::Plot(const QString& name, QWidget* parent)
    : QStackedWidget(parent)
    , m_canvas(new Canvas)
    , m_empty(new EmptyState)
{
    setAccessibleName(name);
    setMinimumHeight(120);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(m_canvas);
    m_canvas->setObjectName("canvas");
    m_canvas->setAccessibleName(name);
    m_canvas->setFocusPolicy(Qt::StrongFocus);
    m_canvas->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_canvas->setChart(Chart::nothing({}, {}));
    m_canvas->installEventFilter(this);
    addWidget(m_empty);
    addWidget(m_canvas);
    connect(m_canvas, &QCustomPlot::mouseRelease, this, [this](const QMouseEvent* event) { release(*event); });
}

void Plot::setChart(Chart chart)
{
    const bool empty = chart.empty;
    if (empty)
        m_empty->setText(chart.title, chart.caption);
    QStringList description{chart.title, chart.caption};
    for (const Lane& lane : chart.lanes)
        if (lane.selected)
            description << lane.hint.text;
    m_canvas->setAccessibleDescription(description.join(". "));
    m_canvas->setChart(std::move(chart));
    setCurrentWidget(empty ? static_cast<QWidget*>(m_empty) : m_canvas);
    if (!empty)
        m_canvas->replot();
}

const Chart& Plot::chart() const
{
    return m_canvas->chart();
}

Frame Plot::frame() const
{
    return m_canvas->frame();
}

int Plot::lanesThatFit(const Chart& chart) const
{
    return std::max(1, (height() - m_canvas->roomAroundPanel(chart, width())) / laneHeight(fontMetrics()));
}

void Plot::resetZoom()
{
    m_canvas->resetZoom();
}

void Plot::copy() const
{
    QApplication::clipboard()->setImage(imageOf(*m_canvas, size()));
    m_canvas->replot();
}

void Plot::save(const QString& path) const
{
    const QString ending = QFileInfo(path).suffix().toLower();
    QBuffer content;
    if (ending == "png")
        imageOf(*m_canvas, size()).save(&content, "PNG");
    else if (ending == "svg")
        content.setData(svgOf(*m_canvas, size()).toUtf8());
    else if (ending == "pdf")
        content.setData(pdfOf(*m_canvas, size()));
    else
        throw InputError({path}, "a plot's file must end in .png, .svg or .pdf");
    m_canvas->replot();
    writeFile(path, content.data());
}

bool Plot::eventFilter(QObject* watched, QEvent* event)
{
    if (watched != m_canvas)
        return QStackedWidget::eventFilter(watched, event);
    switch (event->type()) {
    case QEvent::MouseButtonPress: {
        const auto& mouse = *static_cast<QMouseEvent*>(event);
        m_pressed = mouse.position();
        m_canvas->setHover({});
        m_canvas->setSelectionRectMode(mouse.modifiers().testFlag(Qt::ShiftModifier) ? QCP::srmZoom : QCP::srmNone);
        return mouse.button() != Qt::LeftButton;
    }
    case QEvent::MouseButtonDblClick:
        m_pressed.reset();
        resetZoom();
        return true;
    case QEvent::MouseMove: hover(*static_cast<QMouseEvent*>(event)); return false;
    case QEvent::Leave: m_canvas->setHover({}); return false;
    case QEvent::KeyPress: return press(*static_cast<QKeyEvent*>(event));
    case QEvent::Resize: Q_EMIT resized(); return false;
    case QEvent::Wheel: {
        constexpr int perLane = 40;
        const auto& wheel = *static_cast<QWheelEvent*>(event);
        m_canvas->setHover({});
        if (!m_scrolls || wheel.modifiers().testFlag(Qt::ControlModifier))
            return false;
        m_wheel -= wheel.angleDelta().y();
        Q_EMIT scrolled(m_wheel / perLane);
        m_wheel %= perLane;
        return true;
    }
    default: return false;
    }
}

void Plot::hover(const QMouseEvent& event)
{
    const std::optional<Hit> hit = event.buttons() == Qt::NoButton ? m_canvas->hit(event.position()) : std::nullopt;
    m_canvas->setHover(hit ? hit->point : std::nullopt);
    m_canvas->setCursor(hit && !hit->hint.target.isEmpty() ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(event.globalPosition().toPoint(), plainToolTip(hit ? hit->hint.text : QString()), m_canvas);
}

void Plot::release(const QMouseEvent& event)
{
    const std::optional<QPointF> pressed = std::exchange(m_pressed, std::nullopt);
    if (event.button() != Qt::LeftButton || !pressed || (*pressed - event.position()).manhattanLength() > 3)
        return;
    if (const std::optional<Hit> hit = m_canvas->hit(event.position()); hit && !hit->hint.target.isEmpty())
        Q_EMIT clicked(hit->hint.target, event.modifiers());
}

bool Plot::press(const QKeyEvent& event)
{
    const QList<QCPAxis*> axes = chart().y.fixed ? QList{m_canvas->xAxis} : QList{m_canvas->xAxis, m_canvas->yAxis};
    const auto pan = [](QCPAxis* axis, double share) {
        const QCPRange range = axis->range();
        if (axis->scaleType() == QCPAxis::stLogarithmic)
            axis->moveRange(std::pow(range.upper / range.lower, share));
        else
            axis->moveRange(range.size() * share);
    };
    switch (const int key = event.key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Minus:
        for (QCPAxis* axis : axes) {
            const QCPRange range = axis->range();
            axis->scaleRange(key == Qt::Key_Minus ? 1.25 : 0.8,
                axis->scaleType() == QCPAxis::stLogarithmic ? std::sqrt(range.lower * range.upper) : range.center());
        }
        break;
    case Qt::Key_Left:
    case Qt::Key_Right: pan(m_canvas->xAxis, key == Qt::Key_Left ? -0.1 : 0.1); break;
    case Qt::Key_Up:
    case Qt::Key_Down:
        if (m_scrolls)
            Q_EMIT stepped(key == Qt::Key_Up ? -1 : 1);
        else if (!chart().y.fixed)
            pan(m_canvas->yAxis, key == Qt::Key_Down ? -0.1 : 0.1);
        break;
    case Qt::Key_Home: resetZoom(); break;
    default: return false;
    }
    m_canvas->replot(QCustomPlot::rpQueuedReplot);
    return true;
}

} // namespace gpuci::views
