#pragma once

#include "core/request/requesting.h"

#include <QComboBox>

namespace gpuci::views {

/// Chooses what the next run is compared with, and remembers that for each project.
class BaselineBox : public QComboBox {
    Q_OBJECT

public:
    explicit BaselineBox(QWidget* parent = nullptr);

    void setProject(const QString& file);
    /// Lists the saved baselines again.
    void refresh();
    void choose(const BaselineChoice& choice);
    const BaselineChoice& choice() const { return m_choice; }

    void showPopup() override;

private:
    void act(int row);

    QString m_projectFile;
    BaselineChoice m_choice;
};

} // namespace gpuci::views
