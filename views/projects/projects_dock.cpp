#include "views/projects/projects_dock.h"

#include "views/common/widgets.h"
#include "views/theme/empty_state.h"
#include "views/theme/icons.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QScrollBar>
#include <QTreeView>

namespace gpuci::views {
namespace {

constexpr qsizetype mostRecent = 10;

QString titleOf(const QFileInfo& file)
{
    return file.baseName() == "gpuci" ? file.dir().dirName() : file.dir().dirName() + '/' + file.fileName();
}

} // namespace

ProjectsDock::ProjectsDock(QWidget* parent)
    : QDockWidget("Project", parent)
    , m_model(new BenchmarkModel(this))
    , m_recent(new QComboBox)
    , m_all(new QCheckBox)
    , m_tree(new QTreeView)
    , m_empty(new EmptyState)
{
    setObjectName("projectsDock");
    createActions();
    setWidget(createContents());
    connect(m_recent, &QComboBox::activated, this, [this] {
        const QFileInfo chosen(m_recent->currentData().toString());
        Q_EMIT openRequested(chosen.exists() ? chosen.filePath() : chosen.path());
    });
    connect(m_all, &QCheckBox::clicked, this, [this] { m_model->tickAll(!m_model->subjects(Qt::Unchecked).isEmpty()); });
    connect(m_tree, &QTreeView::activated, this, [this](const QModelIndex& index) {
        index.parent().isValid() ? Q_EMIT editRequested(m_model->locationOf(index)) : Q_EMIT formRequested(index.row());
    });
    setFocusProxy(m_tree);
    connect(m_model, &BenchmarkModel::ticksChanged, this, [this] {
        remembered().setValue(projectKey(m_file, "unticked"), m_model->subjects(Qt::Unchecked).join('\n'));
        showTicks();
        Q_EMIT ticksChanged();
    });
    connect(&m_watch, &FileWatch::changed, this, &ProjectsDock::reload);
}

void ProjectsDock::createActions()
{
    const auto choose = [this](FileChoice choice, const QString& title, const QString& filter) {
        chooseFile(
            parentWidget(), choice, title, QFileInfo(m_file).path(), filter, [this](const QString& path) { Q_EMIT openRequested(path); });
    };
    m_newProject = makeAction(this, {"newProject", "&New Project…", {}, QKeySequence::New}, [this] {
        chooseFile(parentWidget(), FileChoice::Folder, "Choose or Create the New Project's Folder", QDir::homePath(), {},
            [this](const QString& folder) { Q_EMIT newProjectRequested(folder); });
    });
    m_openFolder = makeAction(this, {"openFolder", "Open &Folder…", icon("folder"), Qt::CTRL | Qt::SHIFT | Qt::Key_O},
        [choose] { choose(FileChoice::Folder, "Open a Folder", {}); });
    m_addKernel =
        makeAction(this, {"addKernel", "Add a &Kernel…", icon("add"), Qt::CTRL | Qt::Key_K, "Add a benchmark, from a kernel file"},
            [choose] { choose(FileChoice::Existing, "Add a Kernel", "Kernels (*.cu *.cuh *.hip *.cl *.py)"); });
    m_editProject =
        makeAction(this, {"editProject", "Edit &Project File", {}, Qt::CTRL | Qt::Key_E}, [this] { Q_EMIT editRequested({m_file}); });

    auto* only = makeAction(m_tree, {"tickOnly", "Tick &Only This"}, [this] {
        const QModelIndex current = m_tree->currentIndex();
        m_model->tickAll(false);
        m_model->setData((current.parent().isValid() ? current.parent() : current).siblingAtColumn(0), Qt::Checked, Qt::CheckStateRole);
    });
    const auto ofCurrent = [this](const ActionSpec& spec, void (ProjectsDock::*signal)(int)) {
        return makeAction(this, spec, [this, signal] { (this->*signal)(currentBenchmark()); });
    };
    m_ofCurrent = {
        ofCurrent({"editBenchmark", "&Edit Benchmark…", icon("edit"), Qt::CTRL | Qt::SHIFT | Qt::Key_E}, &ProjectsDock::formRequested),
        ofCurrent({"duplicateBenchmark", "&Duplicate Benchmark"}, &ProjectsDock::duplicateRequested),
        ofCurrent({"removeBenchmark", "&Remove Benchmark…", icon("remove")}, &ProjectsDock::removeRequested),
        makeAction(this, {"editSource", "Edit Its &Source"},
            [this] {
                const QModelIndex current = m_tree->currentIndex();
                const QModelIndex first = m_model->index(0, 0, m_model->index(currentBenchmark(), 0));
                Q_EMIT editRequested(m_model->locationOf(current.parent().isValid() || !first.isValid() ? current : first));
            }),
        makeAction(this, {"editItem", "Show It in the Project &File"},
            [this] { Q_EMIT editRequested(m_model->locationOf(m_model->index(currentBenchmark(), 0))); }),
        only};
    m_tree->addActions(m_ofCurrent);
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
}

QWidget* ProjectsDock::createContents()
{
    m_recent->setObjectName("recentProjects");
    m_recent->setAccessibleName("Recent projects");
    m_recent->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    m_recent->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QToolBar* top = buttonRow({m_openFolder, m_addKernel, m_ofCurrent.first()}, Qt::ToolButtonIconOnly);
    top->insertWidget(m_openFolder, m_recent);

    m_all->setObjectName("tickAll");
    QToolBar* ticks = buttonRow({}, Qt::ToolButtonIconOnly);
    ticks->addWidget(m_all);
    m_tree->setObjectName("benchmarks");
    m_tree->setAccessibleName("Benchmarks; the ticked ones run");
    m_tree->setModel(m_model);
    m_tree->setHeaderHidden(true);
    m_tree->setUniformRowHeights(true);
    m_tree->setExpandsOnDoubleClick(false);
    m_tree->setTextElideMode(Qt::ElideMiddle);
    m_tree->setIndentation(16);
    m_tree->header()->setStretchLastSection(false);
    m_empty->hide();
    return column({top, ticks, m_tree, m_empty});
}

int ProjectsDock::currentBenchmark() const
{
    const QModelIndex current = m_tree->currentIndex();
    return (current.parent().isValid() ? current.parent() : current).row();
}

void ProjectsDock::suggestTicks(const std::set<Backend>& backends)
{
    if (remembered().contains(projectKey(m_file, "unticked")))
        return;
    m_model->tickRunnable(m_project, backends);
    if (m_model->subjects(Qt::Checked).isEmpty()) // the run then says what each of them lacks
        m_model->tickRunnable(m_project, allBackends());
    showTicks();
}

QStringList ProjectsDock::files() const
{
    QStringList all;
    for (int row = 0; row < m_model->rowCount(); ++row)
        for (int file = 0; file < m_model->item(row)->rowCount(); ++file)
            all << m_model->item(row)->child(file)->text();
    all.removeDuplicates();
    return all;
}

QString ProjectsDock::fileFor(const QString& folder)
{
    const QDir absolute(QFileInfo(folder).absoluteFilePath());
    const QString nearest = Project::find(absolute);
    return QFileInfo(nearest.isEmpty() ? absolute.filePath("gpuci.yml") : nearest).absoluteFilePath();
}

QStringList ProjectsDock::recent()
{
    QStringList files = remembered().value("recent").toStringList();
    files.removeIf([](const QString& file) { return !QFileInfo(file).dir().exists(); });
    return files;
}

void ProjectsDock::open(const QString& file)
{
    QStringList files = QStringList{QFileInfo(file).absoluteFilePath()} + recent();
    files.removeDuplicates();
    files = files.mid(0, mostRecent);
    remembered().setValue("recent", files);
    m_recent->clear();
    for (const QString& each : files) {
        const bool twin =
            std::ranges::count_if(files, [&](const QString& other) { return titleOf(QFileInfo(other)) == titleOf(QFileInfo(each)); }) > 1;
        m_recent->addItem(twin ? shortPath(QFileInfo(each).path()) : titleOf(QFileInfo(each)), each);
        m_recent->setItemData(m_recent->count() - 1, plainToolTip(each), Qt::ToolTipRole);
    }
    m_recent->setToolTip(plainToolTip(files.first()));
    if (std::exchange(m_file, files.first()) != files.first()) {
        m_project = Project::read({}, QFileInfo(m_file).dir());
        m_model->setProject(m_project, {});
    }
    reload();
}

bool ProjectsDock::catchUp()
{
    if (QFileInfo(m_file).lastModified() != m_modified)
        reload();
    return m_reading.busy();
}

void ProjectsDock::reload()
{
    m_modified = QFileInfo(m_file).lastModified();
    const Project empty = Project::read({}, QFileInfo(m_file).dir());
    m_watch.follow(m_file);
    m_reading.start(
        [empty, file = m_file](const std::stop_token& /*stop*/) { return QFileInfo::exists(file) ? Project::load(file) : empty; },
        [this](Project project) { display(std::move(project), {}); }, [this](const QString& problem) { display(m_project, problem); });
}

void ProjectsDock::display(Project project, const QString& problem)
{
    const int scrolled = m_tree->verticalScrollBar()->value();
    const int current = currentBenchmark();
    const int known = m_model->rowCount();
    QStringList expanded;
    for (int row = 0; row < m_model->rowCount(); ++row)
        if (m_tree->isExpanded(m_model->index(row, 0)))
            expanded << m_model->item(row)->text();
    m_project = std::move(project);
    m_model->setProject(m_project, remembered().value(projectKey(m_file, "unticked")).toString().split('\n'));
    for (int row = 0; row < m_model->rowCount(); ++row)
        m_tree->setExpanded(m_model->index(row, 0), expanded.contains(m_model->item(row)->text()));
    m_tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_tree->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    m_tree->doItemsLayout();
    m_tree->verticalScrollBar()->setValue(scrolled);
    // One that was just added is the next to be edited.
    const int last = m_model->rowCount() - 1;
    m_tree->setCurrentIndex(m_model->index(known > 0 && last == known ? last : std::min(std::max(current, 0), last), 0));

    const bool any = m_model->rowCount() > 0;
    for (QAction* action : std::as_const(m_ofCurrent))
        action->setEnabled(any);
    m_all->parentWidget()->setVisible(any);
    m_tree->setVisible(any);
    m_empty->setVisible(!any);
    if (problem.isEmpty())
        m_empty->setText("No benchmarks yet", "Drop a .cu, .hip, .cl or .py file on this window.");
    else
        m_empty->setText("The project file has an error", "Mend it in the editor, and save.");
    showTicks();
    Q_EMIT loaded(problem);
}

void ProjectsDock::showTicks()
{
    const qsizetype ticked = m_model->subjects(Qt::Checked).size();
    m_all->setCheckState(ticked == 0 ? Qt::Unchecked : ticked == m_model->rowCount() ? Qt::Checked : Qt::PartiallyChecked);
    m_all->setText(text("Run {} of {}", ticked, m_model->rowCount()));
}

Selection ProjectsDock::selection() const
{
    Selection selection;
    selection.config = m_file;
    if (!QFileInfo::exists(m_file))
        throw InputError("this project has no benchmarks yet. Drop a kernel file on the window, or choose Add a Kernel.");
    // With all ticked none is named, so that what only the baseline has is listed as removed.
    if (m_model->subjects(Qt::Unchecked).isEmpty())
        return selection;
    selection.subjects = m_model->subjects(Qt::Checked);
    if (selection.subjects.isEmpty())
        throw InputError("no benchmark is ticked. Tick one under Project.");
    return selection;
}

void ProjectsDock::setRunning(bool running)
{
    m_recent->setEnabled(!running);
    m_newProject->setEnabled(!running);
    m_openFolder->setEnabled(!running);
    m_addKernel->setEnabled(!running);
}

} // namespace gpuci::views
