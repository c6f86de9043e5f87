#include "views/results/tabs/samples_view.h"

#include "views/plots/samples_chart.h"

#include <QCheckBox>

namespace gpuci::views {

SamplesView::SamplesView(ResultSelection& selection)
    : View("Samples", selection)
    , m_outliers(addSwitch("Far outliers", "Stretch the axis to hold every sample", false))
{
}

void SamplesView::refresh(bool /*rebuild*/)
{
    draw(samplesChart(selection().current(), m_outliers->isChecked(), look()));
}

} // namespace gpuci::views
