#include "views/results/results_pane.h"

namespace gpuci::views {

ResultsPane::ResultsPane(QWidget* parent)
    : QWidget(parent)
{
}

} // namespace gpuci::views
