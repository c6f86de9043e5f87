#include "views/window/main_window.h"

#include "core/analysis/changes.h"
#include "core/format/wording.h"
#include "core/request/project_edits.h"
#include "core/request/variant_edits.h"
#include "views/common/widgets.h"
#include "views/editor/editor_dock.h"
#include "views/editor/editor_page.h"
#include "views/machines/machines_dock.h"
#include "views/machines/rentals_panel.h"
#include "views/projects/projects_dock.h"
#include "views/results/results_pane.h"
#include "views/running/progress_dock.h"
#include "views/running/run_status.h"
#include "views/runs/baseline_box.h"
#include "views/runs/export_menu.h"
#include "views/runs/runs_dock.h"
#include "views/runs/stored_results.h"
#include "views/window/keyboard.h"
#include "views/window/notices.h"

#include <QCloseEvent>
#include <QGuiApplication>
#include <QMimeData>
#include <QPushButton>
#include <QStatusBar>

namespace gpuci::views {
namespace {

constexpr int statusMilliseconds = 8000;

bool isProject(const QFileInfo& file)
{
    return file.isDir() || QStringList{"yml", "yaml"}.contains(file.suffix(), Qt::CaseInsensitive);
}

} // namespace

MainWindow::MainWindow(QString recording)
    : m_recording(std::move(recording))
    , m_questions(std::make_shared<Questions>(this))
    , m_notices(new Notices)
    , m_results(new ResultsPane)
    , m_projects(new ProjectsDock(this))
    , m_machines(new MachinesDock(m_questions, this))
    , m_progress(new ProgressDock(this))
    , m_runs(new RunsDock(this))
    , m_editor(new EditorDock(this))
    , m_baseline(new BaselineBox)
    , m_export(new ExportMenu(m_results, this))
    , m_stored(new StoredResults(m_results, this))
    , m_runner(new Runner(m_questions, this))
    , m_status(new RunStatus)
    , m_state(plainLabel())
{
    setWindowTitle("gpuci-app");
    setWindowIcon(QIcon(":/icons/gpuci-app.svg"));
    setAcceptDrops(true);
    setCentralWidget(column({m_notices, m_results}));
    createRunActions();
    createSearchActions();
    createToolBar();
    createStatusBar();
    createMenus();
    new Keyboard(this);
    connectProject();
    connectParts();
    connectRunner();
    restoreLayout();
    enableActions();
}

void MainWindow::connectParts()
{
    const auto tell = [this](const QString& message) { statusBar()->showMessage(message, statusMilliseconds); };
    connect(m_notices, &Notices::editRequested, this, &MainWindow::edit);
    connect(m_results, &ResultsPane::shown, this, &MainWindow::enableActions);
    connect(m_results, &ResultsPane::openRunRequested, m_stored, &StoredResults::open);
    connect(m_results, &ResultsPane::compareRunsRequested, m_stored, &StoredResults::judgeNewer);
    connect(m_results, &ResultsPane::selectionChanged, this, &MainWindow::showHeat);
    connect(m_results, &ResultsPane::leadFollowed, this, &MainWindow::follow);
    connect(m_progress, &ProgressDock::lineChosen, this, [this](const QString& line) { follow({line}); });
    connect(m_editor, &EditorDock::escaped, this, &MainWindow::escape);
    connect(m_editor, &EditorDock::couldNotSave, this,
        [this](const QString& file) { fail(text("{} could not be saved, so nothing else was done. The editor says why.", file)); });
    connect(m_editor->toggleViewAction(), &QAction::toggled, this, &MainWindow::fitEditor, Qt::QueuedConnection);
    connect(m_machines, &MachinesDock::editRequested, this, &MainWindow::edit);
    connect(m_machines, &MachinesDock::failed, this, &MainWindow::fail);
    connect(&m_machines->model(), &MachineModel::dataChanged, this, &MainWindow::showState);
    connect(&m_machines->rentals(), &RentalsPanel::told, this, [this](const QString& message) { m_notices->tell(Tone::Plain, message); });
    connect(&m_machines->rentals(), &RentalsPanel::alarmed, m_notices, &Notices::alarm);
    connect(m_runs, &RunsDock::openRequested, m_stored, &StoredResults::open);
    connect(m_runs, &RunsDock::judgeRequested, m_stored, &StoredResults::judgeNewer);
    connect(m_runs, &RunsDock::sideBySideRequested, m_stored, &StoredResults::setSideBySide);
    connect(m_runs, &RunsDock::edited, this, [this] { m_results->setProject(QFileInfo(m_projects->file()).absolutePath()); });
    connect(m_runs, &RunsDock::deleteBaselineRequested, m_stored, &StoredResults::askToDeleteBaseline);
    connect(m_runs, &RunsDock::failed, this, &MainWindow::fail);
    connect(m_export, &ExportMenu::told, this, tell);
    connect(m_export, &ExportMenu::failed, this, &MainWindow::fail);
    connect(m_stored, &StoredResults::opened, this, [this] {
        if (m_notices->message() != m_projectNotice) // it was about what showed before
            m_notices->clear();
    });
    connect(m_stored, &StoredResults::failed, this, &MainWindow::fail);
    // A terminal may have added runs meanwhile.
    connect(qGuiApp, &QGuiApplication::applicationStateChanged, m_runs, [this](Qt::ApplicationState state) {
        if (state == Qt::ApplicationActive && isVisible())
            m_runs->refresh();
    });
    connect(m_stored, &StoredResults::baselineSaved, this, [this, tell](const QString& name, size_t rows, const QStringList& leftOut) {
        m_baseline->choose({.saved = name});
        m_runs->refresh();
        tell(text("Saved {} as the baseline {}. The next run is compared with it.", counted(static_cast<qsizetype>(rows), "row"), name));
        if (!leftOut.isEmpty())
            m_notices->tell(Tone::Doubtful, "Left out of the baseline:\n" + leftOut.join('\n'));
    });
    connect(m_stored, &StoredResults::baselineDeleted, this, [this, tell](const QString& name) {
        m_baseline->choose(m_baseline->choice().saved == name ? BaselineChoice() : m_baseline->choice());
        m_runs->refresh();
        tell(text("Deleted the baseline {}. It stays in the history.", name));
    });
}

void MainWindow::start(const QString& path)
{
    if (const QFileInfo file(path); !file.exists() || !isProject(file)) {
        const QStringList recent = ProjectsDock::recent();
        recent.isEmpty() ? openExamples() : openProject(recent.first());
    }
    if (!path.isEmpty())
        open(path);
    m_machines->rentals().reapAbandoned();
}

void MainWindow::open(const QString& path)
{
    const QFileInfo file(path);
    if (!file.exists())
        fail(text("There is no file or folder named {}.", path));
    else if (isProject(file) && file != QFileInfo(inventoryPath()))
        openProject(file.isDir() ? ProjectsDock::fileFor(path) : file.absoluteFilePath());
    else if (file.suffix().toLower() == "json")
        m_stored->open(file.absoluteFilePath());
    else if (backendOfFile(path))
        addKernel(file.absoluteFilePath());
    else
        edit({file.absoluteFilePath()});
}

void MainWindow::edit(const Location& where)
{
    attempt("Cannot edit it: ", [&] {
        if (where.file == m_projects->file() && !QFileInfo::exists(where.file))
            writeFile(where.file, projectOrTemplate(where.file));
        m_editor->open(where);
    });
}

void MainWindow::follow(const Lead& lead)
{
    const QDir& folder = m_projects->project().folder;
    if (const std::vector<Diagnostic> named = diagnosticsIn(lead.error, folder); !named.empty()) {
        const auto error = std::ranges::min_element(named, {}, &Diagnostic::warning);
        m_editor->setDiagnostics(named);
        edit({error->file, error->line});
        return;
    }
    const QString file = lead.file == definitionTitle ? m_projects->file() : QFileInfo(folder, lead.file).canonicalFilePath();
    if (lead.file.isEmpty())
        return;
    if (!QFileInfo(file).isFile() || (lead.file != definitionTitle && !file.startsWith(folder.canonicalPath() + '/'))) {
        statusBar()->showMessage(text("{} is not a file of this project.", lead.file), statusMilliseconds);
        return;
    }
    edit({file, lead.file == definitionTitle ? 0 : lead.line});
    if (EditorPage* page = m_editor->currentPage(); page != nullptr && !lead.word.isEmpty())
        if (page->code().findFirst(bareName(lead.word).section(' ', -1), false, true, true, true, true, 0, 0))
            page->code().goToLine(page->code().currentLine());
}

void MainWindow::showHeat()
{
    Heat heat;
    if (const std::shared_ptr<const CaseResult> row = m_results->selected(); row && row->profile)
        heat = {text("{} on {}", row->label(), row->target), row->profile->lines};
    for (HotLine& line : heat.lines)
        line.file = QFileInfo(m_projects->project().folder, line.file).canonicalFilePath();
    m_editor->setHeat(std::move(heat));
}

void MainWindow::fail(const QString& message)
{
    const QDir& folder = m_projects->project().folder;
    m_notices->tell(
        Tone::Bad, QString(message).remove(folder.absolutePath() + '/'), diagnosticsIn(message + '\n' + message.section(": ", 1), folder));
}

void MainWindow::attempt(const QString& lead, const std::function<void()>& action)
{
    try {
        action();
    } catch (const InputError& error) {
        fail(lead + error.what());
    }
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!m_editor->unsaved().isEmpty()) {
        event->ignore();
        m_editor->settleUnsaved([this] { QTimer::singleShot(0, this, &QWidget::close); });
        return;
    }
    m_watch->setChecked(false);
    saveLayout();
    // It closes once the machines have stopped, and the finished cases are in the history.
    m_closing = m_runner->running();
    event->setAccepted(!m_closing);
    if (m_closing)
        stop();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->acceptProposedAction();
    const QList<QUrl> urls = event->mimeData()->urls();
    QStringList results;
    for (const QUrl& url : urls)
        if (url.toLocalFile().endsWith(".json", Qt::CaseInsensitive))
            results << url.toLocalFile();
    if (results.size() > 1 && results.size() == urls.size()) {
        m_runs->addFiles(results);
        m_stored->setSideBySide(results);
        return;
    }
    if (const auto first = std::ranges::find_if(urls, &QUrl::isLocalFile); first != urls.end())
        open(first->toLocalFile());
    if (urls.size() > 1)
        statusBar()->showMessage("Only the first file was opened. Drop them one at a time.", statusMilliseconds);
}

} // namespace gpuci::views
