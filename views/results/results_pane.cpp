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
#include "views/results/tabs/search_view.h"
#include "views/results/tabs/summary_view.h"
#include "views/results/tabs/sweep_view.h"
#include "views/theme/banner.h"
#include "views/theme/empty_state.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QSplitter>
#include <QToolButton>

namespace gpuci::views {
namespace {

constexpr qint32 stateFormat = 2;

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
    Background disposal;
    Summarizer stored;
    Summarizer live; ///< Of the run that is under way.
    std::shared_ptr<const Summary> liveSummary;
    /// Waiting is for the first row that was not skipped.
    enum class Following { No, Waiting, Yes, Left } following = Following::No;
    bool wantsWorst = false;
    std::shared_ptr<const Run> run;
    QString project;

    RunHeader* header = new RunHeader(selection);
    Banner* trouble = new Banner;
    ViewTabs* tabs = new ViewTabs;
    QStackedWidget* pages = new QStackedWidget;
    EmptyState* noRun = new EmptyState("No results yet", "Run a benchmark, or open a result file.");
    EmptyState* noRows = new EmptyState;
    SummaryView* answer = new SummaryView(selection);
    DifferenceView* difference = new DifferenceView(selection);
    QList<QToolButton*> plotButtons;
    Overview* overview = new Overview(selection);
    HistoryView* history = new HistoryView(selection);
    RegressionsView* regressions = new RegressionsView(selection);
    SearchView* search = new SearchView(selection); ///< It has no tab, and stands in for the Summary.
    std::array<View*, 11> views{answer, overview, new DistributionView(selection), new SamplesView(selection), regressions,
        new SweepView(selection), history, new RooflineView(selection), new ProfileView(selection), difference, search};
    PlotActions plotActions{[this] { return showsPlot() ? &view().plot() : nullptr; }};

    View& view() const
    {
        View* chosen = views[static_cast<size_t>(tabs->currentIndex())];
        return chosen == answer && selection.summary() != nullptr && selection.summary()->run().isSearch() ? *search : *chosen;
    }
    bool showsPlot() const { return pages->currentWidget() == &view() && !view().plot().chart().empty; }

    void layOut(ResultsPane& pane);
    void showPage() const;
    void show(const std::shared_ptr<const Summary>& summary);
    void takeLive(const std::shared_ptr<const Summary>& summary);
    void showCause(ResultsPane& pane);
    void chooseWorst();
};

void ResultsPane::Parts::layOut(ResultsPane& pane)
{
    tabs->setAccessibleName("Views");
    for (View* each : views) {
        if (each != search)
            tabs->addTab(each->accessibleName());
        pages->addWidget(each);
    }
    pages->addWidget(noRun);
    pages->addWidget(noRows);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(4, 0, 4, 0);
    bar->setSpacing(0);
    bar->addWidget(tabs, 1, Qt::AlignBottom);
    for (QAction* action : plotActions.all()) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        button->setFocusPolicy(Qt::NoFocus); // each has a shortcut
        bar->addWidget(plotButtons.emplace_back(button));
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
    const bool usable = selection.current().row != nullptr || &view() == history || &view() == search;
    pages->setCurrentWidget(usable ? static_cast<QWidget*>(&view()) : summary != nullptr || run ? noRows : noRun);
    plotActions.enable();
    header->setFailuresListed(&view() == answer || &view() == overview);
}

void ResultsPane::Parts::show(const std::shared_ptr<const Summary>& summary)
{
    disposal.dispose(selection.setSummary(summary));
    if (summary && summary->outcome() && std::exchange(wantsWorst, false))
        chooseWorst();
    showPage();
}

void ResultsPane::Parts::chooseWorst()
{
    if (selection.current().row != nullptr)
        selection.choose(selection.summary()->worstFirst().front());
}

void ResultsPane::Parts::takeLive(const std::shared_ptr<const Summary>& summary)
{
    liveSummary = summary;
    const auto isNews = [](const Row& row) { return row.result->status != Status::Skipped; };
    if (following == Following::Waiting && (!run || summary->run().isSearch() || std::ranges::any_of(summary->rows(), isNews))) {
        following = Following::Yes;
        run.reset();
        stored.drop();
        header->expect({});
        header->setOvertaken(false);
    }
    if (following == Following::Yes)
        show(summary);
}

/// A failure's whole message is in the foot already.
void ResultsPane::Parts::showCause(ResultsPane& pane)
{
    const Entry& current = selection.current();
    if (current.comparison() == nullptr) {
        Q_EMIT pane.leadFollowed({current.row->result->error});
        return;
    }
    const bool edited = !current.row->edits.empty() && current.comparison()->verdict == Verdict::Slower;
    if (edited)
        difference->chooseSource();
    pane.showTab(edited ? Tab::Difference : Tab::Regressions);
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
    parts.layOut(*this);
    parts.showPage();
    connect(parts.tabs, &QTabBar::currentChanged, this, [&parts] { parts.showPage(); });
    connect(&parts.stored, &Summarizer::summarized, this, [this, &parts](const std::shared_ptr<const Summary>& summary) {
        parts.show(summary);
        Q_EMIT shown();
    });
    connect(&parts.live, &Summarizer::summarized, this, [this, &parts](const std::shared_ptr<const Summary>& summary) {
        parts.takeLive(summary);
        if (parts.following == Parts::Following::Yes && parts.live.caughtUp())
            Q_EMIT shown();
    });
    for (const Summarizer* each : {&parts.stored, &parts.live})
        connect(each, &Summarizer::failed, this,
            [&parts](const QString& why) { parts.trouble->showMessage(Tone::Bad, "The run cannot be shown: " + why); });
    connect(&parts.selection, &ResultSelection::changed, this, &ResultsPane::selectionChanged);
    connect(&parts.selection, &ResultSelection::leadFollowed, this, &ResultsPane::leadFollowed);
    connect(parts.answer, &SummaryView::causeRequested, this, [this, &parts] { parts.showCause(*this); });
    connect(parts.answer, &SummaryView::benchmarkRequested, this, [this, &parts](const QString& name) {
        parts.overview->showBenchmark(name);
        showTab(Tab::Overview);
    });
    connect(parts.header, &RunHeader::failuresRequested, this, [this, &parts] {
        parts.chooseWorst();
        showTab(Tab::Summary);
    });
    connect(parts.overview, &Overview::opened, this, [this, &parts] {
        const Entry& current = parts.selection.current();
        if (current.figure != nullptr)
            showTab(
                current.comparison() != nullptr && current.comparison()->verdict != Verdict::Same ? Tab::Regressions : Tab::Distribution);
    });
    connect(parts.regressions, &RegressionsView::differenceRequested, this, [this] { showTab(Tab::Difference); });
    connect(parts.history, &HistoryView::openRequested, this, &ResultsPane::openRunRequested);
    connect(parts.history, &HistoryView::bisectRequested, this, &ResultsPane::bisectRequested);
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
    using Following = Parts::Following;
    if (m_parts->following != Following::No)
        m_parts->following = Following::Left;
    m_parts->run = std::move(run);
    m_parts->wantsWorst = false;
    m_parts->header->expect(origin);
    m_parts->header->setOvertaken(m_parts->following != Following::No);
    m_parts->stored.read(m_parts->run);
    setProject(m_parts->project);
}

void ResultsPane::amendRun(std::shared_ptr<const Run> run)
{
    m_parts->run = std::move(run);
    m_parts->stored.read(m_parts->run);
}

void ResultsPane::beginRun(const Run& header)
{
    m_parts->following = Parts::Following::Waiting;
    m_parts->header->setOvertaken(true);
    m_parts->live.begin(header);
}

void ResultsPane::showSearch(const Run& soFar)
{
    const bool first = !m_parts->liveSummary || !m_parts->liveSummary->run().isSearch();
    m_parts->live.begin(soFar);
    if (first && !leftRun())
        showTab(Tab::Summary);
}

bool ResultsPane::leftRun() const
{
    return m_parts->following == Parts::Following::Left;
}

void ResultsPane::returnToRun()
{
    if (!leftRun())
        return;
    m_parts->following = Parts::Following::Waiting;
    m_parts->run.reset();
    m_parts->takeLive(m_parts->liveSummary);
    Q_EMIT shown();
}

void ResultsPane::endRun()
{
    m_parts->following = Parts::Following::No;
    m_parts->header->setOvertaken(false);
    m_parts->liveSummary.reset();
    m_parts->live.drop();
}

void ResultsPane::addRow(CaseResult row)
{
    m_parts->live.add(std::move(row), false);
}

void ResultsPane::addGlimpse(CaseResult row)
{
    m_parts->live.add(std::move(row), true);
}

void ResultsPane::selectWorst()
{
    m_parts->wantsWorst = true;
}

QString ResultsPane::referenceGpu() const
{
    const ResultSelection& selection = m_parts->selection;
    const bool holds = selection.summary() != nullptr && !selection.gpuComparison().gpus.empty()
        && selection.gpuComparison().reference().gpu.answersTo(selection.reference());
    return holds ? selection.reference() : QString();
}

void ResultsPane::takeFocus()
{
    if (m_parts->pages->currentWidget() == &m_parts->view())
        m_parts->view().takeFocus();
    else if (auto* button = m_parts->pages->currentWidget()->findChild<QAbstractButton*>(); button != nullptr && button->isVisible())
        button->setFocus(Qt::ShortcutFocusReason);
    else
        m_parts->tabs->setFocus(Qt::ShortcutFocusReason);
}

void ResultsPane::focusFilter()
{
    showTab(Tab::Overview);
    m_parts->overview->focusFilter();
}

/// The tabs come first. The plot's buttons are also in its menu.
void ResultsPane::resizeEvent(QResizeEvent* /*event*/)
{
    int needed = m_parts->tabs->wantedWidth();
    for (const QToolButton* button : std::as_const(m_parts->plotButtons))
        needed += button->sizeHint().width();
    for (QToolButton* button : std::as_const(m_parts->plotButtons))
        button->setVisible(needed <= width());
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
    const bool hadFocus = m_parts->pages->isAncestorOf(QApplication::focusWidget());
    m_parts->tabs->setCurrentIndex(static_cast<int>(tab));
    if (hadFocus)
        takeFocus();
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
    QDataStream(&state, QIODevice::WriteOnly) << stateFormat << m_parts->tabs->currentIndex() << splitters << m_parts->selection.styles
                                              << m_parts->selection.wishes();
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
    QStringList wishes;
    if ((stream >> tab >> splitters >> styles >> wishes).status() != QDataStream::Ok)
        return;
    m_parts->selection.styles = styles;
    m_parts->selection.setWishes(wishes);
    for (size_t i = 0; i < m_parts->views.size(); ++i)
        m_parts->views[i]->splitter().restoreState(splitters.value(static_cast<qsizetype>(i)));
    m_parts->tabs->setCurrentIndex(tab);
}

} // namespace gpuci::views
