// The main window's menus and its tool bar.

#include "views/common/widgets.h"
#include "views/editor/editor_dock.h"
#include "views/machines/machines_dock.h"
#include "views/projects/projects_dock.h"
#include "views/results/results_pane.h"
#include "views/runs/baseline_box.h"
#include "views/runs/export_menu.h"
#include "views/runs/stored_results.h"
#include "views/theme/icons.h"
#include "views/window/main_window.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QPushButton>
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
        "gpuci-app times GPU kernels on your machines, checks their output, and judges changes.\n\n"
        "For scripts and CI, gpuci-app --help lists its commands.",
        QMessageBox::Close, window);
    box->setIconPixmap(window->windowIcon().pixmap(64));
    openDialog(box);
}

} // namespace

void MainWindow::createMenus()
{
    createFileMenu();
    QMenu* runMenu = menuBar()->addMenu("&Run");
    runMenu->addActions({m_run, m_stop, m_watch, m_profile});
    runMenu->addSeparator();
    runMenu->addActions({m_saveBaseline, m_settings});
    menuBar()->addMenu("&Machines")->addActions(m_machines->menuActions());
    createViewMenu();
    QMenu* help = menuBar()->addMenu("&Help");
    help->addAction(makeAction(this, {"openExamples", "Open the &Examples"}, [this] { openExamples(); }));
    if (QFileInfo::exists(m_recording))
        help->addAction(makeAction(
            this, {"openRecorded", "Open Their Run &Recorded on an H100 and an H200"}, [this] { m_stored->openRecorded(m_recording); }));
    help->addAction(makeAction(this, {"about", "&About gpuci-app"}, [this] { showAbout(this); }));
}

void MainWindow::createFileMenu()
{
    const auto choose = [this](const QString& title, const QString& filter, const std::function<void(const QString&)>& then) {
        return [=, this] { chooseFile(this, FileChoice::Existing, title, QFileInfo(m_projects->file()).path(), filter, then); };
    };
    QMenu* file = menuBar()->addMenu("&File");
    file->addAction(makeAction(this, {"open", "&Open Project or Result…", {}, QKeySequence::Open},
        choose("Open", "Projects and results (*.yml *.yaml *.json)", [this](const QString& path) { open(path); })));
    file->addActions(m_projects->menuActions());
    file->addSeparator();
    file->addAction(
        makeAction(this, {"editFile", "E&dit a File…"}, choose("Edit a File", {}, [this](const QString& path) { edit({path}); })));
    file->addActions(m_editor->menuActions());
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
        "&Overview", "&Distribution", "&Samples", "&Regressions", "S&weep", "&History", "Roo&fline", "Prof&ile", "Differ&ence"};
    for (int i = 0; i < tabs.size(); ++i)
        view->addAction(makeAction(this, {text("showTab{}", i + 1), tabs[i], {}, Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + i)},
            [this, i] { m_results->showTab(static_cast<ResultsPane::Tab>(i)); }));
    view->addSeparator();
    view->addActions(m_results->plotActions());
    view->addSeparator();
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
        view->addAction(dock->toggleViewAction());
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

void MainWindow::enableActions()
{
    const bool running = m_runner->running();
    const bool result = !running && m_results->run() != nullptr;
    m_run->setEnabled(!running);
    m_runButton->setEnabled(!running);
    m_stop->setEnabled(running && !m_stopping);
    m_settings->setEnabled(!running);
    m_baseline->setEnabled(!running);
    m_profile->setEnabled(result && m_results->selected() != nullptr);
    m_saveBaseline->setEnabled(result);
    for (QAction* action : m_export->actions() + QList{m_export->menuAction()})
        action->setEnabled(result);
}

} // namespace gpuci::views
