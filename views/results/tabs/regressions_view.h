#pragma once

#include "views/results/view.h"

class QScrollBar;

namespace gpuci::views {

class Table;

/// Each change against its threshold, worst first, over what differs in the selected one.
class RegressionsView : public View {
    Q_OBJECT

public:
    explicit RegressionsView(ResultSelection& selection);

Q_SIGNALS:
    void differenceRequested();

protected:
    void refresh(bool rebuild) override;
    void forget() override;

private:
    QWidget* makeCauses();
    void gather();
    void drawLanes(bool reveal);
    void showCauses();
    Chart nothingToShow() const;
    int placeOfCurrent() const;

    QCheckBox* m_hideSame;
    Line* m_removed;
    QScrollBar* m_scroll;
    QWidget* m_lower = nullptr;
    Line* m_verdict;
    QLabel* m_explanation;
    Table* m_causes;
    std::vector<Entry> m_entries;
    Extent m_range;
};

} // namespace gpuci::views
