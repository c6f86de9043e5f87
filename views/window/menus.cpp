// The main window's menus and its tool bar.

#include "views/common/widgets.h"
#include "views/editor/editor_dock.h"
#include "views/editor/editor_page.h"
#include "views/editor/find_bar.h"
#include "views/editor/own_editor.h"
#include "views/machines/machines_dock.h"
#include "views/projects/projects_dock.h"
#include "views/results/results_pane.h"
#include "views/running/progress_dock.h"
#include "views/running/run_status.h"
#include "views/runs/baseline_box.h"
#include "views/runs/export_menu.h"
#include "views/runs/runs_dock.h"
#include "views/runs/stored_results.h"
#include "views/theme/icons.h"
#include "views/window/command_palette.h"
#include "views/window/main_window.h"
#include "views/window/manual.h"

#include <QActionGroup>
#include <QApplication>
#include <QKeyEvent>
#include <QMenuBar>
#include <QPushButton>
#include <QStatusBar>
#include <QToolButton>

namespace gpuci::views {
namespace {

void addThemes(QMenu* menu)
{
    const QStringList names{"system", "light", "dark"};
    const QStringList labels{"As the &System", "&Light", "&Dark"};
    const qsizetype chosen = std::max<qsizetype>(0, names.indexOf(remembered().value("theme").toString()));
    auto* group = new QActionGroup(menu);
    for (int i = 0; i < names.size(); ++i) {
        QAction* action = makeAction(group, {names[i] + "Theme", labels[i]}, [i, name = names[i]] {
            remembered().setValue("theme", name);
            applyTheme(static_cast<Theme>(i));
        });
        action->setCheckable(true);
        action->setChecked(i == chosen);
        menu->addAction(group->addAction(action));
    }
    if (chosen > 0)
        applyTheme(static_cast<Theme>(chosen));
}

void showAbout(QWidget* window)
{
    auto* box = new QMessageBox(QMessageBox::NoIcon, "About gpuci-app",
        "gpuci-app times GPU kernels on your machines, checks their output, and finds regressions.\n\n"
        "For scripts and CI, gpuci-app --help lists its commands.",
        QMessageBox::Close, window);
    box->setIconPixmap(window->windowIcon().pixmap(64));
    openDialog(box);
}

} // namespace

void MainWindow::createMenus()
{
    createFileMenu();
    createEditMenu();
    menuBar()->addMenu("&Project")->addActions(m_projects->benchmarkActions());
    QMenu* runMenu = menuBar()->addMenu("&Run");
    runMenu->addActions({m_run, m_stop, m_watch, m_profile});
    runMenu->addSeparator();
    runMenu->addActions({m_tune, m_bisect});
    runMenu->addSeparator();
    runMenu->addActions({m_saveBaseline, m_settings});
    runMenu->addMenu("St&ored Runs")->addActions(m_runs->menuActions());
    menuBar()->addMenu("&Machines")->addActions(m_machines->menuActions());
    createViewMenu();
    createHelpMenu();
}

void MainWindow::createHelpMenu()
{
    QMenu* help = menuBar()->addMenu("&Help");
    help->addAction(makeAction(this, {"manual", "&Manual", {}, Qt::Key_F1}, [this] {
        auto* manual = findChild<Manual*>() != nullptr ? findChild<Manual*>() : new Manual(this);
        manual->show();
        manual->raise();
        manual->activateWindow();
    }));
    help->addAction(makeAction(this, {"commands", "Find a &Command…", {}, Qt::CTRL | Qt::SHIFT | Qt::Key_P}, [this] { showCommands(); }));
    help->addSeparator();
    help->addAction(makeAction(this, {"openExamples", "Open the &Examples"}, [this] { openExamples(); }));
    if (QFileInfo::exists(m_recording))
        help->addAction(makeAction(
            this, {"openRecorded", "Open Their Run &Recorded on an H100 and an H200"}, [this] { m_stored->openRecorded(m_recording); }));
    help->addAction(makeAction(this, {"about", "&About gpuci-app"}, [this] { showAbout(this); }));
}

void MainWindow::showCommands()
{
    std::vector<CommandPalette::Command> commands;
    for (const auto& [label, action] : actionsIn(menuBar()))
        if (action->isEnabled() && action->objectName() != "commands")
            commands.push_back({label, action->shortcut().toString(QKeySequence::NativeText) + action->text().section('\t', 1),
                [action] { action->trigger(); }});
    const Project& project = m_projects->project();
    for (int i = 0; i < std::ssize(project.benchmarks); ++i)
        commands.push_back(
            {"Benchmark: " + project.benchmarks[static_cast<size_t>(i)].label(), {}, [this, i] { Q_EMIT m_projects->formRequested(i); }});
    for (const QString& file : m_projects->files())
        commands.push_back({"Open: " + file, {}, [this, path = project.folder.absoluteFilePath(file)] { edit({path}); }});
    openDialog(new CommandPalette(std::move(commands), this));
}

void MainWindow::createEditMenu()
{
    QMenu* menu = menuBar()->addMenu("&Edit");
    // Every field and table answers these keys itself, so the menu only presses them.
    for (const auto& [label, standard] :
        {std::pair{"&Undo", QKeySequence::Undo}, {"&Redo", QKeySequence::Redo}, {"Cu&t", QKeySequence::Cut}, {"&Copy", QKeySequence::Copy},
            {"&Paste", QKeySequence::Paste}, {"Select &All", QKeySequence::SelectAll}}) {
        const QKeySequence keys(standard);
        menu->addAction(makeAction(
            this, {QString(label).remove('&').toLower(), text("{}\t{}", label, keys.toString(QKeySequence::NativeText))}, [this, keys] {
                QKeyEvent press(QEvent::KeyPress, keys[0].key(), keys[0].keyboardModifiers());
                QApplication::sendEvent(focusWidget() != nullptr ? focusWidget() : this, &press);
            }));
    }
    menu->addSeparator();
    menu->addAction(makeAction(this, {"find", "&Find…", {}, QKeySequence::Find, "Find in the editor, or else filter the results"}, [this] {
        if (m_editor->hasFiles() && m_editor->isAncestorOf(focusWidget()))
            m_editor->currentPage()->findBar().open(false);
        else
            m_results->focusFilter();
    }));
    menu->addActions(m_editor->editActions());
    menu->addSeparator();
    menu->addAction(makeAction(this, {"chooseOwnEditor", "Choose M&y Editor…"}, [this] { chooseOwnEditor(this); }));
}

void MainWindow::createFileMenu()
{
    const auto choose = [this](const QString& title, const QString& filter, const std::function<void(const QString&)>& then) {
        return [=, this] { chooseFile(this, FileChoice::Existing, title, QFileInfo(m_projects->file()).path(), filter, then); };
    };
    QMenu* file = menuBar()->addMenu("&File");
    file->addActions(m_projects->fileActions());
    file->addAction(makeAction(this, {"open", "&Open Project or Result…", {}, QKeySequence::Open},
        choose("Open", "Projects and results (*.yml *.yaml *.json)", [this](const QString& path) { open(path); })));
    file->addSeparator();
    file->addAction(
        makeAction(this, {"editFile", "E&dit a File…"}, choose("Edit a File", {}, [this](const QString& path) { edit({path}); })));
    file->addActions(m_editor->fileActions());
    file->addSeparator();
    file->addAction(makeAction(this, {"compareFiles", "Compare &Two Results…"}, [this] { m_stored->chooseFilesToCompare(); }));
    file->addAction(makeAction(this, {"import", "&Import NVBench or Google Benchmark…"}, [this] { m_stored->chooseFilesToImport(); }));
    file->addMenu(m_export);
    file->addSeparator();
    file->addAction(makeAction(this, {"quit", "&Quit", {}, Qt::CTRL | Qt::Key_Q}, [this] { close(); }));
}

void MainWindow::createViewMenu()
{
    QMenu* view = menuBar()->addMenu("&View");
    const QStringList tabs{
        "S&ummary", "&Overview", "&Distribution", "&Samples", "&Regressions", "S&weep", "&History", "Roo&fline", "Prof&ile", "Differ&ence"};
    for (int i = 0; i < tabs.size(); ++i) {
        view->addAction(makeAction(
            this, {text("showTab{}", i + 1), tabs[i], {}, Qt::CTRL | static_cast<Qt::Key>(Qt::Key_0 + ((i + 1) % 10))}, [this, i] {
                m_results->showTab(static_cast<ResultsPane::Tab>(i));
                m_results->takeFocus();
            }));
    }
    view->addSeparator();
    view->addActions(m_results->plotActions());
    view->addSeparator();
    QMenu* go = view->addMenu("&Go to");
    const QList<std::pair<const char*, QWidget*>> panes{
        {"&Project", m_projects}, {"R&uns", m_runs}, {"&Machines", m_machines}, {"&Log", m_progress}};
    for (int i = 0; i < panes.size(); ++i)
        go->addAction(makeAction(this,
            {"goTo" + QString(panes[i].first).remove('&'), panes[i].first, {}, Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + i)},
            [this, pane = panes[i].second] { focusPane(pane); }));
    go->addAction(makeAction(this, {"goToEditor", "&Editor", {}, Qt::ALT | Qt::Key_5},
        [this] { m_editor->hasFiles() ? focusPane(m_editor) : edit({m_projects->file()}); }));
    go->addAction(makeAction(this, {"goToResults", "&Results", {}, Qt::Key_Escape}, [this] { escape(); }));
    go->addAction(makeAction(this, {"nextPane", "&Next Pane", {}, Qt::CTRL | Qt::Key_Tab}, [this] { focusNextPane(1); }));
    go->addAction(
        makeAction(this, {"previousPane", "Pre&vious Pane", {}, Qt::CTRL | Qt::SHIFT | Qt::Key_Backtab}, [this] { focusNextPane(-1); }));
    view->addAction(
        makeAction(this, {"toggleLists", "Show or Hide the Lists", {}, Qt::Key_F9, "Gives their room to the results and the code"}, [this] {
            const bool shown = m_machines->isHidden() && m_projects->isHidden();
            for (QWidget* dock : std::initializer_list<QWidget*>{m_runs, m_projects, m_machines})
                dock->setVisible(shown);
            m_projects->raise();
        }));
    QMenu* docks = view->addMenu("P&anes");
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
        docks->addAction(dock->toggleViewAction());
        connect(dock->toggleViewAction(), &QAction::triggered, dock, &QWidget::raise);
    }
    view->addAction(makeAction(this, {"resetLayout", "Reset &Layout"}, [this] { arrangeDocks(); }));
    view->addSeparator();
    addThemes(view->addMenu("&Theme"));
}

void MainWindow::createToolBar()
{
    QToolBar* bar = addToolBar("Tool Bar");
    bar->setObjectName("toolBar");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    bar->setIconSize({18, 18});
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->addActions({m_run, m_stop, m_watch, m_profile});
    bar->addSeparator();
    auto* label = new QLabel("&Compare with");
    label->setBuddy(m_baseline);
    label->setContentsMargins(6, 0, 6, 0);
    bar->addWidget(label);
    bar->addWidget(m_baseline);
    bar->addAction(m_saveBaseline);
    bar->addSeparator();
    bar->addAction(m_settings);
    m_export->setIcon(icon("export"));
    bar->addAction(m_export->menuAction());
    static_cast<QToolButton*>(bar->widgetForAction(m_export->menuAction()))->setPopupMode(QToolButton::InstantPopup);
}

void MainWindow::createStatusBar()
{
    m_state->setObjectName("state");
    m_state->setWordWrap(false);
    m_backButton = new QPushButton("Back to the Run");
    m_backButton->setObjectName("backToRun");
    m_backButton->setFixedHeight(fontMetrics().height() + 6);
    connect(m_backButton, &QPushButton::clicked, m_results, &ResultsPane::returnToRun);
    auto* log = new QToolButton;
    log->setDefaultAction(m_progress->toggleViewAction());
    log->setAutoRaise(true);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(m_status, 1);
    for (QWidget* each : std::initializer_list<QWidget*>{m_backButton, m_state, log})
        statusBar()->addPermanentWidget(each);
}

void MainWindow::enableActions()
{
    const bool running = m_runner->running();
    const bool result = m_results->run() != nullptr;
    const bool ownRun = result && !running && m_results->run()->sideBySide.isEmpty();
    m_backButton->setVisible(m_results->leftRun());
    m_run->setEnabled(!running);
    m_runButton->setEnabled(!running);
    m_tune->setEnabled(!running);
    m_bisect->setEnabled(!running);
    m_stop->setEnabled(running && !m_stopping);
    m_settings->setEnabled(!running);
    m_baseline->setEnabled(!running);
    m_profile->setEnabled(ownRun && m_results->selected() != nullptr);
    m_saveBaseline->setEnabled(ownRun && !m_results->run()->isSearch());
    for (QAction* action : m_export->actions() + QList{m_export->menuAction()})
        action->setEnabled(result);
}

} // namespace gpuci::views
