#include "views/results/tabs/history_view.h"

#include "remote/text.h"
#include "views/plots/history_chart.h"
#include "views/results/table.h"

#include <QCheckBox>
#include <QPushButton>
#include <QSplitter>

namespace gpuci::views {

HistoryView::HistoryView(ResultSelection& selection)
    : View("History", selection)
    , m_allGpus(addSwitch("All GPUs", "Draw this case on every GPU", true))
    , m_open(new QPushButton("Open run"))
    , m_compare(new QPushButton("Compare two runs"))
    , m_table(new Table("Runs of this project"))
{
    m_open->setObjectName("openRun");
    m_open->setToolTip("Show the run that is selected below");
    m_compare->setObjectName("compareRuns");
    m_compare->setToolTip("Ctrl+click two runs, below or in the plot. The later one is judged against the earlier.");
    addOption(m_open);
    addOption(m_compare);
    m_table->setObjectName("runTable");
    m_table->setPlaceholder("Each run of the project is listed here.");
    splitter().addWidget(m_table);
    splitter().setCollapsible(0, false);
    splitter().setSizes({660, 340});

    connect(&plot(), &Plot::clicked, this, &HistoryView::click);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] { invalidate(); });
    connect(m_table, &QTableView::activated, this,
        [this](const QModelIndex& index) { click(m_runs[m_table->table().itemAt(index.row())].id, {}); });
    connect(m_open, &QPushButton::clicked, this, [this] { click(markedRuns().value(0), {}); });
    connect(m_compare, &QPushButton::clicked, this, [this] { Q_EMIT compareRequested(markedRuns().value(0), markedRuns().value(1)); });
}

void HistoryView::reload(const QString& project)
{
    m_project = project;
    m_runsStale = true;
    m_asked.reset();
    invalidate();
}

void HistoryView::refresh(bool /*rebuild*/)
{
    const Row* row = selection().current().row;
    if (const QString wanted = row != nullptr ? row->caseId.key() : QString(); std::exchange(m_asked, wanted) != wanted)
        ask(row);
    const qsizetype marked = markedRuns().size();
    m_open->setEnabled(marked == 1);
    m_compare->setEnabled(marked == 2);
    if (!m_worker.busy()) // until the answer comes, the last plot stays
        draw(chart());
}

void HistoryView::ask(const Row* row)
{
    m_worker.start(
        [project = m_project, withRuns = m_runsStale, brief = row != nullptr ? row->brief : nullptr](const std::stop_token& stop) {
            Answer answer;
            History history;
            HistoryFilter filter;
            filter.project = project;
            if (withRuns)
                answer.runs = project.isEmpty() ? std::vector<RunSummary>() : history.runs(filter, std::numeric_limits<int>::max());
            if (brief && !project.isEmpty() && !stop.stop_requested())
                answer.trends = trendsOf(history, project, *brief);
            return answer;
        },
        [this](const Answer& answer) { take(answer); }, [this](const QString& why) { take({std::vector<RunSummary>(), {}, why}); });
}

void HistoryView::take(const Answer& answer)
{
    if (!isVisible()) // its hints point into the old trends
        plot().setChart(Chart::nothing({}, {}));
    m_trends = answer.trends;
    m_error = answer.error;
    if (answer.runs) {
        m_runs = *answer.runs;
        m_runsStale = !answer.error.isEmpty();
        fillRuns();
    }
    invalidate();
}

void HistoryView::fillRuns()
{
    using Kind = Column::Kind;
    const auto column = [this](const QString& heading, Kind kind, std::function<Cell(const RunSummary&)> cell) {
        return Column{heading, kind, [this, cell = std::move(cell)](size_t item) {
                          Cell shown = cell(m_runs[item]);
                          shown.strong = selection().summary() != nullptr && m_runs[item].id == selection().summary()->run().id;
                          return shown;
                      }};
    };
    m_table->setTable(m_runs.size(),
        {column(
             "Started", Kind::Words, [](const RunSummary& run) { return Cell{run.started.toLocalTime().toString("yyyy-MM-dd hh:mm:ss")}; }),
            column("Commit", Kind::Name, [](const RunSummary& run) { return Cell{run.commit.label()}; }),
            column("Subject", Kind::Name, [](const RunSummary& run) { return Cell{run.commit.subject}; }),
            column("Passed", Kind::Number, [](const RunSummary& run) { return Cell{QString::number(run.passed), run.passed}; }),
            column("Failed", Kind::Number,
                [](const RunSummary& run) {
                    return Cell{QString::number(run.failed), run.failed, run.failed > 0 ? Tone::Bad : Tone::Faint};
                }),
            column("Note", Kind::Name,
                [](const RunSummary& run) { return Cell{run.note.isEmpty() && !run.complete ? "unfinished" : run.note}; })});
}

Chart HistoryView::chart() const
{
    const Entry& current = selection().current();
    if (!m_error.isEmpty())
        return Chart::nothing("The history cannot be read", m_error);
    if (m_runs.empty())
        return Chart::nothing("No history yet", "Every run of the open project is recorded. Run it a few times to see a trend.");
    if (current.row == nullptr)
        return Chart::nothing("No run is open", "Double-click a run below, then choose a case to see its trend.");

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
    const QStringList marked = markedRuns();
    return historyChart(trends, metric == "time" ? current.row->label : current.row->label + " · " + metric, current.row->gpu,
        marked.isEmpty() ? QStringList{selection().summary()->run().id} : marked, look());
}

void HistoryView::click(const QString& id, Qt::KeyboardModifiers modifiers)
{
    if (!modifiers.testFlag(Qt::ControlModifier)) {
        Q_EMIT openRequested(id);
        return;
    }
    const auto found = std::ranges::find(m_runs, id, &RunSummary::id);
    if (found == m_runs.end())
        return;
    const TableModel& model = m_table->table();
    const QModelIndex index = model.index(model.rowOf(static_cast<size_t>(found - m_runs.begin())), 0);
    m_table->selectionModel()->setCurrentIndex(index, QItemSelectionModel::Toggle | QItemSelectionModel::Rows);
}

QStringList HistoryView::markedRuns() const
{
    std::vector<size_t> items;
    for (const QModelIndex& index : m_table->selected(3))
        items.push_back(m_table->table().itemAt(index.row()));
    std::ranges::sort(items, std::greater{});
    QStringList ids;
    for (const size_t item : items)
        ids << m_runs[item].id;
    return ids;
}

} // namespace gpuci::views
