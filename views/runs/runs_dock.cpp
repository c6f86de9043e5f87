#include "views/runs/runs_dock.h"

#include "core/store/baselines.h"
#include "views/common/widgets.h"
#include "views/theme/icons.h"

#include <QHeaderView>
#include <QSplitter>
#include <QTreeWidget>

namespace gpuci::views {
namespace {

enum Column { Started, Passed, Failed, CommitColumn, Note };

constexpr int mostRuns = 200;

QWidget* listWithButtons(QTreeWidget* list, const QString& name, const QList<QAction*>& actions)
{
    list->setObjectName(name.toLower());
    list->setAccessibleName(name);
    list->setRootIsDecorated(false);
    list->setUniformRowHeights(true);
    list->addActions(actions);
    list->setContextMenuPolicy(Qt::ActionsContextMenu);
    QObject::connect(list, &QTreeWidget::activated, actions.first(), &QAction::trigger);
    return column({buttonRow(actions, Qt::ToolButtonTextOnly), list});
}

} // namespace

RunsDock::RunsDock(QWidget* parent)
    : QDockWidget("Runs and Baselines", parent)
    , m_runs(new QTreeWidget)
    , m_baselines(new QTreeWidget)
{
    setObjectName("runsDock");
    auto* splitter = new QSplitter;
    splitter->setObjectName("runsSplitter");
    splitter->addWidget(createRuns());
    splitter->addWidget(createBaselines());
    splitter->setSizes({7000, 3000});
    setWidget(splitter);
    for (const QTreeWidget* list : {m_runs, m_baselines})
        connect(list, &QTreeWidget::itemSelectionChanged, this, &RunsDock::enableActions);
    enableActions();
}

QWidget* RunsDock::createRuns()
{
    m_openRun = makeAction(this, {"openRun", "Open Run"}, [this] { Q_EMIT openRequested(selectedRuns().first()); });
    m_compareRuns =
        makeAction(this, {"compareRuns", "Compare Two Runs", {}, {}, "Select two runs, with Ctrl, to judge the newer by the older"},
            [this] { Q_EMIT compareRequested(selectedRuns().first(), selectedRuns().last()); });
    m_runs->setHeaderLabels({"Started", "Passed", "Failed", "Commit", "Note"});
    m_runs->setSelectionMode(QAbstractItemView::ExtendedSelection);
    return listWithButtons(m_runs, "Runs", {m_openRun, m_compareRuns});
}

QWidget* RunsDock::createBaselines()
{
    const auto selected = [this] { return m_baselines->selectedItems().first()->text(0); };
    m_openBaseline = makeAction(this, {"openBaseline", "Open"}, [this, selected] { Q_EMIT openRequested(selected()); });
    m_judgeRun = makeAction(this, {"judgeRun", "Compare with Run", {}, {}, "Judge the selected run by this baseline's stored numbers"},
        [this, selected] { Q_EMIT compareRequested(selected(), selectedRuns().first()); });
    m_deleteBaseline = makeAction(this, {"deleteBaseline", "Delete…"}, [this, selected] { Q_EMIT deleteRequested(selected()); });
    m_baselines->setHeaderLabels({"Baseline"});
    return listWithButtons(m_baselines, "Baselines", {m_openBaseline, m_judgeRun, m_deleteBaseline});
}

void RunsDock::setProject(const QDir& folder)
{
    m_folder = folder;
    m_runs->clear();
    refresh();
}

void RunsDock::refresh()
{
    m_baselines->clear();
    for (const QString& name : Baselines(m_folder).names())
        (new QTreeWidgetItem(m_baselines, {name}))->setIcon(0, icon("baseline"));
    if (m_baselines->topLevelItemCount() == 0)
        (new QTreeWidgetItem(m_baselines, {"None yet: run, then Save as Baseline"}))->setFlags(Qt::NoItemFlags);
    HistoryFilter filter;
    filter.project = m_folder.absolutePath();
    m_reading.start([filter](const std::stop_token& /*stop*/) { return History().runs(filter, mostRuns); },
        [this](const std::vector<RunSummary>& runs) { showRuns(runs); }, [this](const QString& message) { Q_EMIT failed(message); });
}

void RunsDock::showRuns(const std::vector<RunSummary>& runs)
{
    const QStringList selected = selectedRuns();
    m_runs->clear();
    for (const RunSummary& run : runs) {
        const QString note = !run.note.isEmpty() ? run.note : run.complete ? run.commit.subject : "unfinished";
        auto* item = new QTreeWidgetItem(m_runs,
            {run.started.toLocalTime().toString("yyyy-MM-dd hh:mm:ss"), QString::number(run.passed), QString::number(run.failed),
                run.commit.label(), note});
        item->setData(Started, Qt::UserRole, run.id);
        item->setToolTip(Started, plainToolTip(run.id));
        item->setToolTip(Note, plainToolTip(note));
        item->setSelected(selected.contains(run.id));
        for (const int figure : {Passed, Failed})
            item->setTextAlignment(figure, Qt::AlignCenter);
    }
    if (runs.empty())
        (new QTreeWidgetItem(m_runs, {"No runs yet: choose Run"}))->setFlags(Qt::NoItemFlags);
    for (const int each : {Started, Passed, Failed, CommitColumn}) {
        m_runs->resizeColumnToContents(each);
        m_runs->setColumnWidth(each, std::min(m_runs->columnWidth(each) + 12, 240));
    }
}

QStringList RunsDock::selectedRuns() const
{
    QStringList ids;
    for (int row = 0; row < m_runs->topLevelItemCount(); ++row)
        if (const QTreeWidgetItem* item = m_runs->topLevelItem(row); item->isSelected())
            ids.prepend(item->data(Started, Qt::UserRole).toString());
    return ids;
}

void RunsDock::enableActions()
{
    const qsizetype runs = m_runs->selectedItems().size();
    const bool baseline = !m_baselines->selectedItems().isEmpty();
    m_openRun->setEnabled(runs == 1);
    m_compareRuns->setEnabled(runs == 2);
    m_openBaseline->setEnabled(baseline);
    m_judgeRun->setEnabled(baseline && runs == 1);
    m_deleteBaseline->setEnabled(baseline);
}

} // namespace gpuci::views
