#pragma once

#include "views/results/selection.h"

#include <QWidget>

namespace gpuci::views {

class Chooser;

/// Chooses the case, the GPU and the metric, whichever view shows.
class SelectionBar : public QWidget {
public:
    explicit SelectionBar(ResultSelection& selection);

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showSelection(bool newSummary);
    void showCase();
    void chooseCase(int index);

    ResultSelection& m_selection;
    Chooser* m_case;
    Chooser* m_gpu;
    Chooser* m_metric;
    QStringList m_cases;
};

} // namespace gpuci::views
