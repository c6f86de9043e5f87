#include "views/results/tabs/history_view.h"

#include "remote/text.h"
#include "views/plots/history_chart.h"

#include <QCheckBox>
#include <QPushButton>

namespace gpuci::views {

HistoryView::HistoryView(ResultSelection& selection)
    : View("History", selection)
    , m_allGpus(addSwitch("All GPUs", "Draw this case on every GPU", true))
    , m_compare(new QPushButton("Test for regressions"))
    , m_bisect(new QPushButton("Bisect the shift"))
    , m_advice(new Line("historyAdvice"))
{
    m_compare->setObjectName("compareMarked");
    m_compare->setToolTip("Ctrl+click two runs in the plot. The later one is compared with the earlier.");
    addOption(m_compare);
    m_bisect->setObjectName("bisectShift");
    addOption(m_bisect);
    addOption(m_advice, 1);
    connect(m_bisect, &QPushButton::clicked, this, [this] { Q_EMIT bisectRequested(m_shift); });
    connect(&plot(), &Plot::clicked, this, &HistoryView::click);
    connect(m_compare, &QPushButton::clicked, this, [this] { Q_EMIT compareRequested(std::exchange(m_marked, {})); });
}

void HistoryView::reload(const QString& project)
{
    m_project = project;
    m_marked.clear();
    m_asked.reset();
    invalidate();
}

void HistoryView::refresh(bool /*rebuild*/)
{
    const Row* row = selection().current().row;
    if (const QString wanted = row != nullptr ? row->caseId.key() : QString(); std::exchange(m_asked, wanted) != wanted)
        ask(row);
    m_compare->setEnabled(m_marked.size() == 2);
    if (!m_worker.busy()) // until the answer comes, the last plot stays
        draw(chart());
    offerBisect();
}

/// For the latest shift for the worse, on the selected GPU.
void HistoryView::offerBisect()
{
    const Entry& current = selection().current();
    QString command;
    for (const Trend& trend : current.row != nullptr && !m_worker.busy() ? m_trends : std::span<const Trend>()) {
        if (trend.gpu() != current.row->gpu || (current.figure != nullptr && trend.metric().name != current.metricName()))
            continue;
        for (const LevelShift& shift : trend.shifts) {
            if (const auto commits = commitsAround(trend.series, shift)) {
                const CaseResult& row = trend.series.identity;
                m_shift = {row.benchmark, row.target.section(':', 0, 0), commits->first, commits->second, thresholdFor(shift)};
                command = bisectCommand(trend.series, shift);
            }
        }
    }
    m_bisect->setVisible(!command.isEmpty());
    m_bisect->setToolTip(plainToolTip(command));
    m_advice->setWords(command.isEmpty() ? "A click opens a run, and Ctrl+click marks it." : command, Tone::Faint);
}

void HistoryView::ask(const Row* row)
{
    m_worker.start(
        [project = m_project, brief = row != nullptr ? row->brief : nullptr](const std::stop_token& stop) {
            Answer answer;
            History history;
            HistoryFilter filter;
            filter.project = project;
            answer.hasRuns = !project.isEmpty() && !history.runs(filter, 1).empty();
            if (brief && !project.isEmpty() && !stop.stop_requested())
                answer.trends = trendsOf(history, project, *brief);
            return answer;
        },
        [this](const Answer& answer) { take(answer); }, [this](const QString& why) { take({false, {}, why}); });
}

void HistoryView::take(const Answer& answer)
{
    if (!isVisible()) // its hints point into the old trends
        plot().setChart(Chart::nothing({}, {}));
    m_trends = answer.trends;
    m_error = answer.error;
    m_hasRuns = answer.hasRuns;
    invalidate();
}

Chart HistoryView::chart() const
{
    const Entry& current = selection().current();
    if (!m_error.isEmpty())
        return Chart::nothing("The history cannot be read", m_error);
    if (!m_hasRuns)
        return Chart::nothing("No history yet", "Every run of the open project is recorded. Run it a few times to see a trend.");
    if (current.row == nullptr)
        return Chart::nothing("No run is open", "Open one under Runs, then choose a case to see its trend.");

    std::vector<const Trend*> trends;
    std::vector<Gpu> gpus = selection().summary()->gpus();
    // A row that failed has no metric, and older runs recorded only their first.
    const auto same = std::ranges::find(m_trends, current.metricName(), [](const Trend& trend) { return trend.metric().name; });
    for (const Trend& trend : m_trends) {
        const Trend& model = same != m_trends.end() ? *same : m_trends.front();
        if (trend.metric().name == model.metric().name && trend.series.unit == model.series.unit
            && (m_allGpus->isChecked() || trend.gpu() == current.row->gpu)) {
            trends.push_back(&trend);
            if (std::ranges::count(gpus, trend.gpu()) == 0)
                gpus.push_back(trend.gpu());
        }
    }
    if (trends.empty())
        return Chart::nothing("No history for this case",
            text("No run of this project has measured {} yet. Run it, or choose another case.", current.row->label));
    std::erase_if(gpus, [&](const Gpu& gpu) { return gpu.model.isEmpty() && std::ranges::count(trends, gpu, &Trend::gpu) == 0; });
    selection().styles.assign(gpus);
    const QString metric = trends.front()->metric().name;
    return historyChart(trends, metric == "time" ? current.row->label : current.row->label + " · " + metric, current.row->gpu,
        m_marked.isEmpty() ? QStringList{selection().summary()->run().id} : m_marked, look());
}

void HistoryView::click(const QString& id, Qt::KeyboardModifiers modifiers)
{
    if (!modifiers.testFlag(Qt::ControlModifier)) {
        Q_EMIT openRequested(id);
        return;
    }
    if (!m_marked.removeOne(id))
        m_marked = m_marked.mid(m_marked.size() - 1) << id;
    invalidate();
}

} // namespace gpuci::views
