#include "views/results/results_pane.h"

#include "core/project/input_error.h"
#include "views/theme/empty_state.h"

#include <QVBoxLayout>

namespace gpuci::views {

struct ResultsPane::Parts {
    std::shared_ptr<const Run> run;
    Tab tab = Tab::Overview;
    EmptyState* empty = new EmptyState("No results yet", "Run a benchmark, or open a result file.");
};

ResultsPane::ResultsPane(QWidget* parent)
    : QWidget(parent)
    , m_parts(std::make_unique<Parts>())
{
    (new QVBoxLayout(this))->addWidget(m_parts->empty);
}

ResultsPane::~ResultsPane() = default;

void ResultsPane::showRun(std::shared_ptr<const Run> run, const QString&)
{
    m_parts->run = std::move(run);
    Q_EMIT shown();
}
void ResultsPane::beginRun(const Run&)
{
    m_parts->run.reset();
}
void ResultsPane::addRow(CaseResult)
{
    Q_EMIT shown();
}
std::shared_ptr<const Run> ResultsPane::run() const
{
    return m_parts->run;
}
void ResultsPane::setProject(const QString&) { }
void ResultsPane::showTab(Tab tab)
{
    m_parts->tab = tab;
}
ResultsPane::Tab ResultsPane::currentTab() const
{
    return m_parts->tab;
}
EmptyState* ResultsPane::emptyState() const
{
    return m_parts->empty;
}
QList<QAction*> ResultsPane::plotActions() const
{
    return {};
}
void ResultsPane::savePlot(const QString&) const
{
    throw InputError("no plot is showing");
}
QByteArray ResultsPane::saveState() const
{
    return {};
}
void ResultsPane::restoreState(const QByteArray&) { }

} // namespace gpuci::views
