#pragma once

#include "views/results/view.h"

namespace gpuci::views {

class DistributionView : public View {
public:
    explicit DistributionView(ResultSelection& selection);

protected:
    void refresh(bool rebuild) override;

private:
    Chooser* m_form;
    Chooser* m_scale;
    QCheckBox* m_allGpus;
    QCheckBox* m_baseline;
    QCheckBox* m_processes;
};

} // namespace gpuci::views
