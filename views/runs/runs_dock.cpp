#include "views/runs/runs_dock.h"

#include "core/format/wording.h"
#include "core/store/baselines.h"
#include "views/common/widgets.h"
#include "views/theme/empty_state.h"
#include "views/theme/icons.h"

#include <QInputDialog>
#include <QListWidget>
#include <QScrollBar>

namespace gpuci::views {
namespace {

constexpr int mostRuns = 500;

QString filesKey(const QDir& folder)
{
    return projectKey(folder.absolutePath(), "resultFiles");
}

/// Short, since the list is narrow.
QString briefTime(const QDateTime& time)
{
    const QDateTime local = time.toLocalTime();
    return local.toString(local.date() == QDate::currentDate()   ? "hh:mm:ss"
            : local.date().year() == QDate::currentDate().year() ? "MMM d, hh:mm"
                                                                 : "yyyy-MM-dd");
}

} // namespace

RunsDock::RunsDock(QWidget* parent)
    : QDockWidget("Runs", parent)
    , m_list(new QListWidget)
    , m_empty(new EmptyState("No runs yet", "Each run is listed here, with the baselines and the result files that you add."))
{
    setObjectName("runsDock");
    createActions();
    m_list->setObjectName("runs");
    m_list->setAccessibleName("Runs and baselines; the ticked ones can be compared");
    m_list->setItemDelegate(
        new CardDelegate([this](const QModelIndex& index) { return m_items[static_cast<size_t>(index.row())].card; }, this));
    m_list->setUniformItemSizes(true);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->addActions({m_open, m_name, m_delete});
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    setFocusProxy(m_list);
    setWidget(column({buttonRow({m_open, m_addFiles, m_name, m_delete}, Qt::ToolButtonIconOnly), m_list, m_empty,
        buttonRow({m_sideBySide, m_judge}, Qt::ToolButtonTextOnly)}));
    connect(m_list, &QListWidget::activated, m_open, &QAction::trigger);
    connect(m_list, &QListWidget::currentRowChanged, this, &RunsDock::enableActions);
    connect(m_list, &QListWidget::itemChanged, this, &RunsDock::enableActions);
    showItems({});
}

void RunsDock::createActions()
{
    m_open = makeAction(this, {"openRun", "&Open Run", icon("folder")}, [this] { Q_EMIT openRequested(current()->key); });
    m_sideBySide = makeAction(this,
        {"compareGpus", "Compare &GPUs", {}, {}, "Tick two or more, from any day or machine, to set their GPUs side by side"},
        [this] { Q_EMIT sideBySideRequested(ticked()); });
    m_judge = makeAction(this,
        {"compareRuns", "Test for Re&gressions", {}, {}, "Tick two, to compare the newer with the older one's stored numbers"},
        [this] { Q_EMIT judgeRequested(ticked()); });
    m_addFiles = makeAction(this, {"addResults", "&Add Result Files…", icon("add")}, [this] {
        auto* dialog = new QFileDialog(parentWidget(), "Add Result Files", m_folder.path(), "Results (*.json)");
        dialog->setFileMode(QFileDialog::ExistingFiles);
        connect(dialog, &QFileDialog::filesSelected, this, &RunsDock::addFiles);
        openDialog(dialog);
    });
    m_name = makeAction(this, {"nameRun", "&Name Run…", icon("edit"), Qt::Key_F2}, [this] { askForName(); });
    m_delete = makeAction(this, {"deleteRun", "&Delete Run or Baseline…", icon("remove")}, [this] { askToDelete(); });
    auto* key = makeAction(m_list, {"deleteByKey", {}, {}, QKeySequence::Delete}, [this] { m_delete->trigger(); });
    key->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(key);
}

void RunsDock::setProject(const QDir& folder)
{
    m_folder = folder;
    m_list->clear();
    m_items.clear();
    refresh();
}

void RunsDock::refresh()
{
    HistoryFilter filter;
    filter.project = m_folder.absolutePath();
    m_reading.start([filter](const std::stop_token& /*stop*/) { return History().runs(filter, mostRuns); },
        [this](const std::vector<RunSummary>& runs) { showItems(runs); },
        [this](const QString& message) {
            showItems({});
            Q_EMIT failed(message);
        });
}

void RunsDock::addFiles(const QStringList& paths)
{
    QStringList files = paths + remembered().value(filesKey(m_folder)).toStringList();
    files.removeDuplicates();
    remembered().setValue(filesKey(m_folder), files);
    m_toTick << paths;
    refresh();
    show();
    raise();
}

void RunsDock::setRunning(const QString& id)
{
    m_running = id;
    refresh();
}

RunsDock::Item RunsDock::itemOf(const RunSummary& run) const
{
    const Tone tone = run.id == m_running ? Tone::Faint : toneOf(run.code);
    const QString picture = run.id == m_running ? "busy" : tone == Tone::Good ? "good" : tone == Tone::Bad ? "bad" : "warning";
    const QString commit = run.commit.hash.isEmpty() ? QString() : run.commit.hash.left(7) + (run.commit.modified ? "+" : "");
    const QString verdict = run.id == m_running                        ? "Running"
        : run.code == ExitCode::Interrupted && !run.headline.isEmpty() ? "Cancelled"
                                                                       : run.verdict();
    return {Item::Kind::Run, run.id,
        {run.name.isEmpty() ? briefTime(run.started) : run.name, {}, verdict, tone, picture,
            joined({commit, run.machines, run.name.isEmpty() ? "" : briefTime(run.started), run.note}, " · ")},
        run.name,
        joined({run.name, run.started.toLocalTime().toString("yyyy-MM-dd hh:mm:ss"), run.headline, run.machines,
                   joined({run.commit.label(), run.commit.subject}, ": "), run.note, run.id},
            "\n")};
}

void RunsDock::showItems(const std::vector<RunSummary>& runs)
{
    const QStringList wasTicked = ticked() + std::exchange(m_toTick, {});
    const QString wasCurrent = current() != nullptr ? current()->key : QString();
    const int scrolled = m_list->verticalScrollBar()->value();
    const QSignalBlocker quiet(m_list);
    m_list->clear();
    m_items.clear();
    for (const QString& name : Baselines(m_folder).names())
        m_items.push_back(
            {Item::Kind::Baseline, name, {name, {}, "Baseline", Tone::Faint, "baseline", "with its sources, in .gpuci/baselines"}});
    for (const QString& path : remembered().value(filesKey(m_folder)).toStringList())
        if (const QFileInfo file(path); file.isFile())
            m_items.push_back(
                {Item::Kind::File, path, {file.fileName(), {}, "File", Tone::Faint, "import", shortPath(file.path())}, {}, path});
    for (const RunSummary& run : runs)
        m_items.push_back(itemOf(run));
    for (const Item& each : m_items) {
        auto* item = new QListWidgetItem(joined({each.card.title, each.card.state, each.card.detail}, ", "), m_list);
        item->setToolTip(plainToolTip(each.tip));
        item->setCheckState(wasTicked.contains(each.key) ? Qt::Checked : Qt::Unchecked);
        if (each.key == wasCurrent)
            m_list->setCurrentItem(item);
    }
    m_list->doItemsLayout();
    m_list->verticalScrollBar()->setValue(scrolled);
    m_list->setVisible(!m_items.empty());
    m_empty->setVisible(m_items.empty());
    enableActions();
}

const RunsDock::Item* RunsDock::current() const
{
    return m_list->currentRow() >= 0 ? &m_items.at(static_cast<size_t>(m_list->currentRow())) : nullptr;
}

/// The oldest run first.
QStringList RunsDock::ticked() const
{
    QStringList keys;
    qsizetype others = 0;
    for (int row = 0; row < m_list->count(); ++row) {
        const Item& item = m_items[static_cast<size_t>(row)];
        if (m_list->item(row)->checkState() == Qt::Checked)
            keys.insert(item.kind == Item::Kind::Run ? others : others++, item.key);
    }
    return keys;
}

void RunsDock::enableActions()
{
    const Item* item = m_items.size() == static_cast<size_t>(m_list->count()) ? current() : nullptr;
    const qsizetype ticks = ticked().size();
    m_open->setEnabled(item != nullptr);
    m_name->setEnabled(item != nullptr && item->kind == Item::Kind::Run);
    m_delete->setEnabled(item != nullptr && item->key != m_running);
    m_sideBySide->setEnabled(ticks > 1);
    m_judge->setEnabled(ticks == 2);
}

void RunsDock::askForName()
{
    auto* dialog = new QInputDialog(parentWidget());
    dialog->setWindowTitle("Name the Run");
    dialog->setLabelText("A run that has a name is never pruned.");
    dialog->setTextValue(current()->name);
    connect(dialog, &QInputDialog::textValueSelected, this, [this, id = current()->key](const QString& name) {
        changeHistory([id, name](History& history) { history.rename(id, {}, name); });
    });
    openDialog(dialog);
}

void RunsDock::askToDelete()
{
    const Item item = *current();
    if (item.kind == Item::Kind::Baseline) {
        Q_EMIT deleteBaselineRequested(item.key);
    } else if (item.kind == Item::Kind::File) { // it only leaves the list
        QStringList files = remembered().value(filesKey(m_folder)).toStringList();
        files.removeAll(item.key);
        remembered().setValue(filesKey(m_folder), files);
        refresh();
    } else {
        confirm(parentWidget(), text("Delete the run {}?", item.card.title),
            "Its samples leave the history for good. Saved baselines stay.", "Delete",
            [this, id = item.key] { changeHistory([id](History& history) { history.remove(id, {}); }); });
    }
}

void RunsDock::changeHistory(const std::function<void(History&)>& change)
{
    m_writing.emplace_back().start(
        [change](const std::stop_token& /*stop*/) {
            History history;
            change(history);
            return true;
        },
        [this](bool) {
            refresh();
            Q_EMIT edited();
        },
        [this](const QString& message) { Q_EMIT failed(message); });
}

} // namespace gpuci::views
