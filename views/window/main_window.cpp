#include "views/window/main_window.h"

#include "core/format/wording.h"
#include "core/project/benchmark_reader.h"
#include "views/common/widgets.h"
#include "views/editor/editor_dock.h"
#include "views/machines/machines_dock.h"
#include "views/machines/rentals_panel.h"
#include "views/projects/kernel_dialog.h"
#include "views/projects/projects_dock.h"
#include "views/results/results_pane.h"
#include "views/running/progress_dock.h"
#include "views/runs/baseline_box.h"
#include "views/runs/export_menu.h"
#include "views/runs/runs_dock.h"
#include "views/runs/stored_results.h"
#include "views/theme/empty_state.h"
#include "views/window/notices.h"

#include <QCloseEvent>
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
    , m_state(plainLabel())
{
    setWindowTitle("gpuci-app");
    setWindowIcon(QIcon(":/icons/gpuci-app.svg"));
    setAcceptDrops(true);
    setCentralWidget(column({m_notices, m_results}));
    m_state->setObjectName("state");
    m_state->setWordWrap(false);
    statusBar()->addPermanentWidget(m_state);
    createRunActions();
    createToolBar();
    createMenus();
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
    connect(m_results, &ResultsPane::compareRunsRequested, m_stored, &StoredResults::compare);
    connect(m_projects, &ProjectsDock::loaded, this, &MainWindow::showProject);
    connect(m_projects, &ProjectsDock::ticksChanged, this, &MainWindow::renewWatch);
    connect(m_projects, &ProjectsDock::openRequested, this, &MainWindow::open);
    connect(m_projects, &ProjectsDock::editRequested, this, &MainWindow::edit);
    connect(m_machines, &MachinesDock::editRequested, this, &MainWindow::edit);
    connect(m_machines, &MachinesDock::failed, this, &MainWindow::fail);
    connect(&m_machines->model(), &MachineModel::dataChanged, this, &MainWindow::showState);
    connect(&m_machines->rentals(), &RentalsPanel::told, this, [this](const QString& message) { m_notices->tell(Tone::Plain, message); });
    connect(&m_machines->rentals(), &RentalsPanel::alarmed, m_notices, &Notices::alarm);
    connect(m_runs, &RunsDock::openRequested, m_stored, &StoredResults::open);
    connect(m_runs, &RunsDock::compareRequested, m_stored, &StoredResults::compare);
    connect(m_runs, &RunsDock::deleteRequested, m_stored, &StoredResults::askToDeleteBaseline);
    connect(m_runs, &RunsDock::failed, this, &MainWindow::fail);
    connect(m_export, &ExportMenu::told, this, tell);
    connect(m_export, &ExportMenu::failed, this, &MainWindow::fail);
    connect(m_stored, &StoredResults::failed, this, &MainWindow::fail);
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

void MainWindow::openProject(const QString& file)
{
    if (m_runner->running()) {
        fail("Another project cannot be opened during a run. Wait for its end, or stop it.");
        return;
    }
    if (file != m_projects->file()) {
        const QDir folder = QFileInfo(file).dir();
        m_watch->setChecked(false);
        m_postponed = nullptr;
        m_notices->clear();
        m_baseline->setProject(file);
        m_runs->setProject(folder);
        m_stored->setProject(folder);
        m_stored->openLatest();
        setWindowTitle(text("{} — gpuci-app", folder.dirName()));
    }
    m_projects->open(file);
    enableActions();
}

void MainWindow::openExamples()
{
    attempt("Cannot set up the examples: ", [this] {
        const QString file = installExamples();
        MachinesDock::tickAtFirst(file, {Target::local().name});
        openProject(file);
    });
}

void MainWindow::showProject(const QString& problem)
{
    const Project& project = m_projects->project();
    m_machines->setProject(m_projects->file(), project);
    if (m_notices->message() == m_projectNotice)
        m_notices->clear();
    if (const QString message = problem.isEmpty() ? project.warnings.join('\n') : problem; !message.isEmpty()) {
        m_notices->tell(problem.isEmpty() ? Tone::Doubtful : Tone::Bad, QString(message).remove(project.folder.absolutePath() + '/'),
            diagnosticsIn(message, project.folder));
        m_projectNotice = m_notices->message();
    }
    if (project.benchmarks.empty())
        m_results->emptyState()->setText("Nothing to run yet", "Drop a kernel file on this window, or edit the project file.");
    else
        m_results->emptyState()->setText("No results yet", "Run builds, checks and times the ticked benchmarks on the ticked machines.");
    m_runButton->setVisible(!project.benchmarks.empty());
    m_recordingButton->setVisible(QFileInfo::exists(m_recording) && project.folder.dirName() == "examples");
    showState();
    if (const auto postponed = std::exchange(m_postponed, nullptr))
        postponed();
}

void MainWindow::addKernel(const QString& source)
{
    if (!source.startsWith(QFileInfo(m_projects->file()).path() + '/'))
        openProject(ProjectsDock::fileFor(QFileInfo(source).path()));
    if (m_runner->running()) {
        fail("A kernel cannot be added during a run, which its compiler would disturb.");
        return;
    }
    std::vector<Target> compilers{Target::local()};
    for (int row = 0; row < m_machines->model().rowCount(); ++row)
        if (const Machine& machine = m_machines->model().machine(row); machine.origin != Machine::Origin::BuiltIn && !machine.target.order)
            compilers.push_back(machine.target);
    if (m_editor->saveAll())
        openDialog(new KernelDialog(source, m_projects->file(), compilers, m_questions, m_drafting, this));
}

void MainWindow::edit(const Location& where)
{
    attempt("Cannot edit it: ", [&] {
        if (where.file == m_projects->file() && !QFileInfo::exists(where.file))
            writeFile(where.file, projectOrTemplate(where.file));
        m_editor->open(where);
        if (dockWidgetArea(m_editor) == Qt::BottomDockWidgetArea && m_editor->height() < height() / 4)
            resizeDocks({m_editor}, {height() / 3}, Qt::Vertical);
    });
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
    if (m_editor->hasUnsaved()) {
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
    if (const auto first = std::ranges::find_if(urls, &QUrl::isLocalFile); first != urls.end())
        open(first->toLocalFile());
    if (urls.size() > 1)
        statusBar()->showMessage("Only the first file was opened. Drop them one at a time.", statusMilliseconds);
}

} // namespace gpuci::views
