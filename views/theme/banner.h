#pragma once

#include "views/theme/theme.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QPushButton;

namespace gpuci::views {

/// A message inside the window, in place of a dialog. It is hidden until it has one, and the user can close it.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// Plain text. It replaces the last message and that message's buttons; an empty one hides the banner.
    void showMessage(Tone tone, const QString& message);
    /// A button that lasts as long as the message.
    QPushButton* addButton(const QString& label);
    QString message() const;

Q_SIGNALS:
    /// By the user.
    void closed();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Plain;
    QLabel* m_text;
    QHBoxLayout* m_buttons;
};

} // namespace gpuci::views
