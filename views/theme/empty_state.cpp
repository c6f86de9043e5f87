#include "views/theme/empty_state.h"

#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace gpuci::views {

EmptyState::EmptyState(const QString& title, const QString& advice, QWidget* parent)
    : QWidget(parent)
    , m_title(new QLabel)
    , m_advice(new QLabel)
    , m_buttons(new QHBoxLayout)
{
    m_title->setFont(bold(font(), 1.2));
    m_advice->setTextInteractionFlags(Qt::TextSelectableByMouse);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(24, 8, 24, 8);
    layout->setSpacing(8);
    layout->addStretch(2);
    for (QLabel* label : {m_title, m_advice}) {
        label->setTextFormat(Qt::PlainText);
        label->setWordWrap(true);
        label->setAlignment(Qt::AlignCenter);
        label->setMinimumWidth(1);
        layout->addWidget(label);
    }
    m_buttons->addStretch();
    m_buttons->addStretch();
    layout->addLayout(m_buttons);
    layout->addStretch(3);
    setText(title, advice);
}

void EmptyState::setText(const QString& title, const QString& advice)
{
    m_title->setText(title);
    m_advice->setText(advice);
    setAccessibleName(title);
    setAccessibleDescription(advice);
}

QString EmptyState::title() const
{
    return m_title->text();
}

QString EmptyState::advice() const
{
    return m_advice->text();
}

QPushButton* EmptyState::addButton(const QString& label)
{
    auto* button = new QPushButton(label);
    m_buttons->insertWidget(m_buttons->count() - 1, button);
    return button;
}

} // namespace gpuci::views
