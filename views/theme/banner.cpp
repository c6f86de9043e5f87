#include "views/theme/banner.h"

#include <QAccessible>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace gpuci::views {
namespace {

constexpr int signWidth = 30;

} // namespace

Banner::Banner(QWidget* parent)
    : QFrame(parent)
    , m_text(new QLabel)
    , m_buttons(new QHBoxLayout)
{
    m_text->setTextFormat(Qt::PlainText);
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setMinimumWidth(1); // a long path must not widen the window

    auto* close = new QToolButton;
    close->setObjectName("closeBanner");
    close->setText("✕");
    close->setAutoRaise(true);
    close->setAccessibleName("Close this message");
    close->setToolTip(close->accessibleName());
    connect(close, &QToolButton::clicked, this, [this] {
        hide();
        Q_EMIT closed();
    });

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(signWidth, 3, 3, 3);
    layout->addWidget(m_text, 1);
    layout->addLayout(m_buttons);
    layout->addWidget(close);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    setAccessibleName("Message");
    hide();
}

void Banner::showMessage(Tone tone, const QString& message)
{
    while (const std::unique_ptr<QLayoutItem> item{m_buttons->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater(); // its own click may have led here
    }
    m_tone = tone;
    m_text->setText(message);
    setAccessibleDescription(message);
    setVisible(!message.isEmpty());
    update();
    if (isVisible()) {
        QAccessibleEvent alert(this, QAccessible::Alert);
        QAccessible::updateAccessibility(&alert);
    }
}

QPushButton* Banner::addButton(const QString& label)
{
    auto* button = new QPushButton(label);
    m_buttons->addWidget(button);
    return button;
}

QString Banner::message() const
{
    return m_text->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    const bool neutral = m_tone == Tone::Plain || m_tone == Tone::Faint;
    const QColor colour = neutral ? palette().color(QPalette::Link) : toneColour(m_tone, palette());
    const QColor base = palette().color(QPalette::Base);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(blend(base, colour, 0.5));
    painter.setBrush(blend(base, colour, 0.12));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    painter.setPen(colour);
    painter.drawText(QRect(0, 0, signWidth, height()), Qt::AlignCenter, toneSign(neutral ? Tone::Plain : m_tone));
}

} // namespace gpuci::views
