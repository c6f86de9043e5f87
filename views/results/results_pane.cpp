#include "views/results/results_pane.h"

#include "core/project/input_error.h"
#include "views/results/details.h"
#include "views/results/digester.h"
#include "views/results/distribution_view.h"
#include "views/results/history_view.h"
#include "views/results/overview.h"
#include "views/results/regressions_view.h"
#include "views/results/run_header.h"
#include "views/results/samples_view.h"
#include "views/results/selection_bar.h"
#include "views/results/sweep_view.h"
#include "views/theme/banner.h"
#include "views/theme/empty_state.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QRegularExpression>
#include <QShortcut>
#include <QSplitter>
#include <QTabBar>

namespace gpuci::views {
namespace {

constexpr qint32 stateFormat = 1;

QWidget* divider()
{
    auto* line = new QWidget;
    line->setFixedHeight(1);
    line->setBackgroundRole(QPalette::Mid);
    line->setAutoFillBackground(true);
    return line;
}

} // namespace

struct ResultsPane::Parts {
    Selection selection;
    Digester digester;
    std::shared_ptr<const Run> run;
    QString project;

    RunHeader* header = new RunHeader(selection);
    Banner* trouble = new Banner;
    QTabBar* tabs = new QTabBar;
    QStackedWidget* pages = new QStackedWidget;
    EmptyState* noRun = new EmptyState("No results yet", "Run a benchmark, or open a result file.");
    EmptyState* noRows = new EmptyState;
    Overview* overview = new Overview(selection);
    HistoryView* history = new HistoryView(selection);
    std::array<View*, 6> views{overview, new DistributionView(selection), new SamplesView(selection), new RegressionsView(selection),
        new SweepView(selection), history};
    QList<QAction*> plotActions;

    View& view() const { return *views[static_cast<size_t>(tabs->currentIndex())]; }
    bool showsPlot() const { return pages->currentWidget() == &view() && !view().plot().chart().empty; }

    void layOut(ResultsPane& pane);
    void makeActions(ResultsPane& pane);
    void askWhereToSave(ResultsPane& pane) const;
    void showPage() const;
    void enableActions() const;
};

void ResultsPane::Parts::layOut(ResultsPane& pane)
{
    tabs->setAccessibleName("Views");
    tabs->setDocumentMode(true);
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    for (View* each : views) {
        tabs->addTab(each->accessibleName());
        pages->addWidget(each);
    }
    pages->addWidget(noRun);
    pages->addWidget(noRows);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 2, 0, 0);
    bar->addWidget(tabs, 0, Qt::AlignBottom);
    bar->addWidget(new SelectionBar(selection), 1);
    bar->addStretch();

    auto* layout = new QVBoxLayout(&pane);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(trouble);
    layout->addWidget(header);
    layout->addLayout(bar);
    layout->addWidget(divider());
    layout->addWidget(pages, 1);
    layout->addWidget(divider());
    layout->addWidget(new Details(selection));
}

void ResultsPane::Parts::makeActions(ResultsPane& pane)
{
    const auto add = [&](const QString& label, const QString& brief, const QKeySequence& keys, const QString& help, auto&& work) {
        QAction* action = pane.addAction(label, keys, &pane, work);
        action->setIconText(brief);
        action->setToolTip(text("{} ({})", help, keys.toString(QKeySequence::NativeText)));
        plotActions << action;
    };
    add("Reset &Zoom", "Reset zoom", Qt::CTRL | Qt::Key_0, "The wheel zooms, a drag pans, and Shift+drag zooms to a box. This undoes them",
        [this] { view().plot().resetZoom(); });
    add("Copy &Plot", "Copy", Qt::CTRL | Qt::SHIFT | Qt::Key_C, "Copy the plot as a picture", [this] { view().plot().copy(); });
    add("Sa&ve Plot…", "Save…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, "Save the plot as PNG, SVG or PDF",
        [this, &pane] { askWhereToSave(pane); });
    for (View* each : views) {
        each->offer(plotActions, each != overview);
        connect(each, &View::redrawn, &pane, [this] { enableActions(); });
    }
    new QShortcut(
        QKeySequence::Find, &pane,
        [this, &pane] {
            pane.showTab(Tab::Overview);
            overview->focusFilter();
        },
        Qt::WidgetWithChildrenShortcut);
}

void ResultsPane::Parts::askWhereToSave(ResultsPane& pane) const
{
    static const QRegularExpression awkward(R"([^\w=-]+)");
    auto* dialog = new QFileDialog(&pane, "Save Plot");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters({"PNG picture (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)"});
    dialog->setDefaultSuffix("png");
    dialog->selectFile(QString(view().plot().chart().title).replace(awkward, "-").left(80));
    connect(dialog, &QFileDialog::filterSelected, dialog,
        [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.left(3).toLower()); });
    connect(dialog, &QFileDialog::fileSelected, &pane, [this, &pane](const QString& path) {
        try {
            pane.savePlot(path);
            trouble->hide();
        } catch (const InputError& error) {
            trouble->showMessage(Tone::Bad, error.what());
        }
    });
    dialog->open();
}

void ResultsPane::Parts::showPage() const
{
    const Digest* digest = selection.digest();
    if (digest != nullptr && digest->outcome())
        noRows->setText("This run has no results", "It ended before any case did. Run it again.");
    else
        noRows->setText("Waiting for the first result", "Results appear here as each case finishes.");
    const bool usable = selection.current().row != nullptr || &view() == history;
    pages->setCurrentWidget(usable ? static_cast<QWidget*>(&view()) : digest != nullptr || run ? noRows : noRun);
    enableActions();
}

void ResultsPane::Parts::enableActions() const
{
    for (QAction* action : plotActions)
        action->setEnabled(showsPlot());
}

ResultsPane::ResultsPane(QWidget* parent)
    : QWidget(parent)
    , m_parts(std::make_unique<Parts>())
{
    Parts& parts = *m_parts;
    setAccessibleName("Results");
    parts.layOut(*this);
    parts.makeActions(*this);
    parts.showPage();
    connect(parts.tabs, &QTabBar::currentChanged, this, [&parts] { parts.showPage(); });
    connect(&parts.digester, &Digester::digested, this, [this, &parts](const std::shared_ptr<const Digest>& digest) {
        parts.selection.setDigest(digest);
        parts.showPage();
        if (parts.digester.caughtUp())
            Q_EMIT shown();
    });
    connect(&parts.digester, &Digester::failed, this,
        [&parts](const QString& why) { parts.trouble->showMessage(Tone::Bad, "The run cannot be shown: " + why); });
    connect(parts.overview, &Overview::opened, this, [this, &parts] {
        const Entry& current = parts.selection.current();
        if (current.figure != nullptr)
            showTab(
                current.comparison() != nullptr && current.comparison()->verdict != Verdict::Same ? Tab::Regressions : Tab::Distribution);
    });
    connect(parts.history, &HistoryView::openRequested, this, &ResultsPane::openRunRequested);
    connect(parts.history, &HistoryView::compareRequested, this, &ResultsPane::compareRunsRequested);
}

ResultsPane::~ResultsPane()
{
    // The children use the selection, so they go first.
    m_parts->tabs->disconnect(this);
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void ResultsPane::showRun(std::shared_ptr<const Run> run, const QString& origin)
{
    m_parts->run = std::move(run);
    m_parts->header->expect(origin);
    m_parts->digester.read(m_parts->run);
    setProject(m_parts->project);
}

void ResultsPane::beginRun(const Run& header)
{
    m_parts->run.reset();
    m_parts->header->expect({});
    m_parts->digester.begin(header);
}

void ResultsPane::addRow(CaseResult row)
{
    m_parts->digester.add(std::move(row));
}

std::shared_ptr<const Run> ResultsPane::run() const
{
    return m_parts->run;
}

void ResultsPane::setProject(const QString& folder)
{
    m_parts->project = folder;
    m_parts->history->reload(folder.isEmpty() && m_parts->run ? m_parts->run->project : folder);
}

void ResultsPane::showTab(Tab tab)
{
    m_parts->tabs->setCurrentIndex(static_cast<int>(tab));
}

ResultsPane::Tab ResultsPane::currentTab() const
{
    return static_cast<Tab>(m_parts->tabs->currentIndex());
}

EmptyState* ResultsPane::emptyState() const
{
    return m_parts->noRun;
}

QList<QAction*> ResultsPane::plotActions() const
{
    return m_parts->plotActions;
}

void ResultsPane::savePlot(const QString& path) const
{
    m_parts->view().catchUp();
    if (!m_parts->showsPlot())
        throw InputError({path}, "no plot is showing, so nothing was saved");
    m_parts->view().plot().save(path);
}

QByteArray ResultsPane::saveState() const
{
    QByteArrayList splitters;
    for (const View* view : m_parts->views)
        splitters << view->splitter().saveState();
    QByteArray state;
    QDataStream(&state, QIODevice::WriteOnly) << stateFormat << m_parts->tabs->currentIndex() << splitters << m_parts->selection.styles;
    return state;
}

void ResultsPane::restoreState(const QByteArray& state)
{
    QDataStream stream(state);
    qint32 format = 0;
    if (stream >> format; format != stateFormat)
        return;
    int tab = 0;
    QByteArrayList splitters;
    GpuStyles styles;
    if ((stream >> tab >> splitters >> styles).status() != QDataStream::Ok)
        return;
    m_parts->selection.styles = styles;
    for (size_t i = 0; i < m_parts->views.size(); ++i)
        m_parts->views[i]->splitter().restoreState(splitters.value(static_cast<qsizetype>(i)));
    m_parts->tabs->setCurrentIndex(tab);
}

} // namespace gpuci::views
