#pragma once

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QPushButton;

namespace gpuci::views {

/// Stands where there is nothing to show, and says what to do next. All its text is plain.
class EmptyState : public QWidget {
    Q_OBJECT

public:
    explicit EmptyState(const QString& title = {}, const QString& advice = {}, QWidget* parent = nullptr);

    void setText(const QString& title, const QString& advice);
    QString title() const;
    QString advice() const;
    QPushButton* addButton(const QString& label);

private:
    QLabel* m_title;
    QLabel* m_advice;
    QHBoxLayout* m_buttons;
};

} // namespace gpuci::views
