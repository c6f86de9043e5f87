#include "views/results/results_pane.h"

#include "views/results/details.h"
#include "views/results/plot_actions.h"
#include "views/results/run_header.h"
#include "views/results/summarizer.h"
#include "views/results/tabs/difference_view.h"
#include "views/results/tabs/distribution_view.h"
#include "views/results/tabs/history_view.h"
#include "views/results/tabs/overview.h"
#include "views/results/tabs/profile_view.h"
#include "views/results/tabs/regressions_view.h"
#include "views/results/tabs/roofline_view.h"
#include "views/results/tabs/samples_view.h"
#include "views/results/tabs/sweep_view.h"
#include "views/theme/banner.h"
#include "views/theme/empty_state.h"

#include <QAction>
#include <QBoxLayout>
#include <QShortcut>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>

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
    ResultSelection selection;
    Summarizer digester;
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
    RegressionsView* regressions = new RegressionsView(selection);
    std::array<View*, 9> views{overview, new DistributionView(selection), new SamplesView(selection), regressions, new SweepView(selection),
        history, new RooflineView(selection), new ProfileView(selection), new DifferenceView(selection)};
    PlotActions plotActions{[this] { return showsPlot() ? &view().plot() : nullptr; }};

    View& view() const { return *views[static_cast<size_t>(tabs->currentIndex())]; }
    bool showsPlot() const { return pages->currentWidget() == &view() && !view().plot().chart().empty; }

    void layOut(ResultsPane& pane);
    void showPage() const;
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
    bar->setContentsMargins(8, 2, 8, 0);
    bar->setSpacing(0);
    bar->addWidget(tabs, 0, Qt::AlignBottom);
    bar->addStretch();
    for (QAction* action : plotActions.all()) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        bar->addWidget(button);
    }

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

void ResultsPane::Parts::showPage() const
{
    const Summary* summary = selection.summary();
    if (summary != nullptr && summary->outcome())
        noRows->setText("This run has no results", "It ended before any case did. Run it again.");
    else
        noRows->setText("Waiting for the first result", "Results appear here as each case finishes.");
    const bool usable = selection.current().row != nullptr || &view() == history;
    pages->setCurrentWidget(usable ? static_cast<QWidget*>(&view()) : summary != nullptr || run ? noRows : noRun);
    plotActions.enable();
}

ResultsPane::ResultsPane(QWidget* parent)
    : QWidget(parent)
    , m_parts(std::make_unique<Parts>())
{
    Parts& parts = *m_parts;
    setAccessibleName("Results");
    parts.plotActions.addTo(this, parts.trouble);
    for (View* each : parts.views) {
        each->plot().setContextMenuPolicy(Qt::ActionsContextMenu);
        each->plot().addActions(plotActions());
        connect(each, &View::redrawn, this, [&parts] { parts.plotActions.enable(); });
    }
    const auto find = [this, &parts] {
        showTab(Tab::Overview);
        parts.overview->focusFilter();
    };
    new QShortcut(QKeySequence::Find, this, find, Qt::WidgetWithChildrenShortcut);
    parts.layOut(*this);
    parts.showPage();
    connect(parts.tabs, &QTabBar::currentChanged, this, [&parts] { parts.showPage(); });
    connect(&parts.digester, &Summarizer::summarized, this, [this, &parts](const std::shared_ptr<const Summary>& summary) {
        parts.selection.setSummary(summary);
        parts.showPage();
        if (parts.digester.caughtUp())
            Q_EMIT shown();
    });
    connect(&parts.digester, &Summarizer::failed, this,
        [&parts](const QString& why) { parts.trouble->showMessage(Tone::Bad, "The run cannot be shown: " + why); });
    connect(parts.overview, &Overview::opened, this, [this, &parts] {
        const Entry& current = parts.selection.current();
        if (current.figure != nullptr)
            showTab(
                current.comparison() != nullptr && current.comparison()->verdict != Verdict::Same ? Tab::Regressions : Tab::Distribution);
    });
    connect(parts.regressions, &RegressionsView::differenceRequested, this, [this] { showTab(Tab::Difference); });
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

void ResultsPane::amendRun(std::shared_ptr<const Run> run)
{
    m_parts->run = std::move(run);
    m_parts->digester.read(m_parts->run);
}

void ResultsPane::beginRun(const Run& header)
{
    m_parts->run.reset();
    m_parts->header->expect({});
    m_parts->digester.begin(header);
}

void ResultsPane::addRow(CaseResult row)
{
    m_parts->digester.add(std::move(row), false);
}

void ResultsPane::addGlimpse(CaseResult row)
{
    m_parts->digester.add(std::move(row), true);
}

std::shared_ptr<const Run> ResultsPane::run() const
{
    return m_parts->run;
}

std::shared_ptr<const CaseResult> ResultsPane::selected() const
{
    const Row* row = m_parts->selection.current().row;
    return row != nullptr ? row->result : nullptr;
}

void ResultsPane::offerProfiling(QAction* profile)
{
    for (View* view : m_parts->views)
        view->offerProfiling(profile);
}

void ResultsPane::setProfiling(bool profiling)
{
    m_parts->selection.setProfiling(profiling);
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
    return m_parts->plotActions.all();
}

void ResultsPane::savePlot(const QString& path) const
{
    m_parts->view().catchUp();
    m_parts->plotActions.save(path);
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
