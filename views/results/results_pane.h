#pragma once

#include <QWidget>

namespace gpuci::views {

/// The views of one run, which share a selection.
class ResultsPane : public QWidget {
    Q_OBJECT

public:
    explicit ResultsPane(QWidget* parent = nullptr);
};

} // namespace gpuci::views
