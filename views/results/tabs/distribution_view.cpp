#include "views/results/tabs/distribution_view.h"

#include "views/plots/distribution_chart.h"

#include <QCheckBox>

namespace gpuci::views {

DistributionView::DistributionView(ResultSelection& selection)
    : View("Distribution", selection)
    , m_form(addChooser("Form", {"Histogram", "Box", "Violin", "Cumulative"}))
    , m_scale(addChooser("Axis", {"Skip gaps", "Linear axis", "Log axis"}))
    , m_allGpus(addSwitch("All GPUs", "Overlay this case on every GPU", true))
    , m_baseline(addSwitch("Baseline", "Draw the baseline's samples behind", true))
    , m_processes(addSwitch("Each process", "Draw each process apart, to see whether they agree", false))
{
    connect(&plot(), &Plot::clicked, &selection, &ResultSelection::chooseTarget);
}

void DistributionView::refresh(bool /*rebuild*/)
{
    const Entry& current = selection().current();
    const std::vector<Entry> entries = selection().overlaid(m_allGpus->isChecked());
    m_allGpus->setEnabled(selection().summary()->gpus().size() > 1 && selection().others().empty());
    m_baseline->setEnabled(selection().summary()->run().comparison.has_value());
    const DistributionOptions options{static_cast<DistributionOptions::Form>(m_form->currentIndex()),
        static_cast<DistributionOptions::Scale>(m_scale->currentIndex()), m_baseline->isChecked(), m_processes->isChecked()};
    draw(entries.empty() ? unmeasured(*current.row) : distributionChart(entries, current, options, look()));
}

} // namespace gpuci::views
