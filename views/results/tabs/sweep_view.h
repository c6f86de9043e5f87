#pragma once

#include "views/plots/sweep_chart.h"
#include "views/results/view.h"

namespace gpuci::views {

/// The selected benchmark against one of its parameters, or as a heat map of two.
class SweepView : public View {
public:
    explicit SweepView(ResultSelection& selection);

protected:
    void refresh(bool rebuild) override;
    void forget() override;

private:
    SweepOptions settleOptions(const Entry& anchor);

    /// What the user asked for. Each holds for any benchmark that allows it; the rest follows the data.
    struct Wishes {
        QString quantity;
        QString across;
        QString up;
        std::optional<SweepOptions::Lines> lines;
        std::optional<bool> logX;
        std::optional<bool> logY;
    };

    Chooser* m_quantity;
    Chooser* m_across = nullptr;
    Chooser* m_up = nullptr;
    Chooser* m_lines = nullptr;
    QCheckBox* m_logX = nullptr;
    QCheckBox* m_logY = nullptr;
    Wishes m_wishes;
    std::optional<Sweep> m_sweep;
    std::pair<QString, QString> m_swept; ///< Its benchmark and metric.
};

} // namespace gpuci::views
