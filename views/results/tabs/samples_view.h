#pragma once

#include "views/results/view.h"

namespace gpuci::views {

class SamplesView : public View {
public:
    explicit SamplesView(ResultSelection& selection);

protected:
    void refresh(bool rebuild) override;

private:
    QCheckBox* m_outliers;
};

} // namespace gpuci::views
