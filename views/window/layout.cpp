// Where the main window's docks stand, and how that is remembered.

#include "views/common/widgets.h"
#include "views/editor/editor_dock.h"
#include "views/machines/machines_dock.h"
#include "views/projects/projects_dock.h"
#include "views/results/results_pane.h"
#include "views/running/progress_dock.h"
#include "views/runs/runs_dock.h"
#include "views/window/main_window.h"

#include <QScreen>
#include <QSplitter>

namespace gpuci::views {
namespace {

/// The docks' own; the results pane keeps its splitters itself.
QList<QSplitter*> splittersOf(const QMainWindow& window)
{
    QList<QSplitter*> splitters;
    for (const QDockWidget* dock : window.findChildren<QDockWidget*>())
        splitters << dock->findChildren<QSplitter*>();
    splitters.removeIf([](const QSplitter* each) { return !each->objectName().endsWith("Splitter"); });
    return splitters;
}

} // namespace

void MainWindow::arrangeDocks()
{
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
        dock->setFloating(false);
        addDockWidget(dock == m_projects || dock == m_machines ? Qt::LeftDockWidgetArea : Qt::BottomDockWidgetArea, dock);
        dock->show();
    }
    tabifyDockWidget(m_progress, m_runs);
    tabifyDockWidget(m_runs, m_editor);
    m_progress->raise();
    resizeDocks({m_projects}, {290}, Qt::Horizontal);
    resizeDocks({m_projects, m_machines, m_progress}, {330, 390, 170}, Qt::Vertical);
}

void MainWindow::restoreLayout()
{
    const QSettings saved = remembered();
    if (!restoreGeometry(saved.value("layout/geometry").toByteArray()))
        resize(QSize(1280, 800).boundedTo(screen()->availableSize()));
    arrangeDocks();
    restoreState(saved.value("layout/docks").toByteArray());
    m_progress->raise(); // no file is open yet
    m_results->restoreState(saved.value("layout/results").toByteArray());
    for (QSplitter* splitter : splittersOf(*this))
        splitter->restoreState(saved.value("layout/" + splitter->objectName()).toByteArray());
}

void MainWindow::saveLayout() const
{
    QSettings saved = remembered();
    saved.setValue("layout/geometry", saveGeometry());
    saved.setValue("layout/docks", saveState());
    saved.setValue("layout/results", m_results->saveState());
    for (const QSplitter* splitter : splittersOf(*this))
        saved.setValue("layout/" + splitter->objectName(), splitter->saveState());
}

} // namespace gpuci::views
