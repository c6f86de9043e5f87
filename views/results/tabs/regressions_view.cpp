#include "views/results/tabs/regressions_view.h"

#include "core/format/wording.h"
#include "remote/text.h"
#include "views/common/widgets.h"
#include "views/plots/changes_chart.h"
#include "views/results/table.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>

namespace gpuci::views {

RegressionsView::RegressionsView(ResultSelection& selection)
    : View("Regressions", selection)
    , m_hideSame(addSwitch("Hide unchanged", "Leave out what is the same or new", false))
    , m_removed(new Line("removed"))
    , m_scroll(new QScrollBar)
    , m_verdict(new Line("verdict"))
    , m_explanation(new QLabel)
    , m_causes(new Table("What differs from the baseline"))
{
    auto* difference = new QPushButton("Show what changed");
    difference->setObjectName("showDifference");
    difference->setToolTip("The selected result's source and generated code, beside its baseline's");
    connect(difference, &QPushButton::clicked, this, &RegressionsView::differenceRequested);
    connect(this, &View::redrawn, difference, [this, difference] { difference->setEnabled(!m_entries.empty()); });
    addOption(difference);
    addOption(m_removed, 1);
    m_scroll->setAccessibleName("Scroll the changes");
    auto* upper = new QWidget;
    auto* layout = new QHBoxLayout(upper);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(&plot(), 1);
    layout->addWidget(m_scroll);
    splitter().addWidget(upper);
    m_lower = makeCauses();
    splitter().addWidget(m_lower);
    splitter().setCollapsible(0, false);
    splitter().setSizes({700, 300});

    plot().setScrolls(true);
    connect(&plot(), &Plot::clicked, &selection, &ResultSelection::chooseTarget);
    connect(&plot(), &Plot::resized, this, [this] { drawLanes(false); }, Qt::QueuedConnection);
    connect(&plot(), &Plot::scrolled, this, [this](int lanes) { m_scroll->setValue(m_scroll->value() + lanes); });
    connect(m_scroll, &QScrollBar::valueChanged, this, [this] { drawLanes(false); });
    connect(&plot(), &Plot::stepped, this, [this](int lanes) {
        const int place = std::clamp(placeOfCurrent() + lanes, 0, static_cast<int>(m_entries.size()) - 1);
        this->selection().choose(m_entries[static_cast<size_t>(place)]);
    });
}

QWidget* RegressionsView::makeCauses()
{
    m_verdict->setFont(bold(font()));
    m_explanation->setObjectName("explanation");
    m_explanation->setTextFormat(Qt::PlainText);
    m_explanation->setWordWrap(true);
    m_explanation->setAlignment(Qt::AlignTop);
    m_explanation->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_explanation->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_causes->setObjectName("causeTable");
    const auto follow = [this](const QModelIndex& index) {
        const std::vector<Edit>& edits = selection().current().row->edits;
        if (const size_t item = m_causes->table().itemAt(index.row()); item < edits.size() && selection().current().comparison() != nullptr)
            Q_EMIT selection().leadFollowed({.file = edits[item].path, .line = edits[item].line});
    };
    connect(m_causes, &QTableView::activated, this, follow);
    connect(m_causes, &QTableView::clicked, this, follow);

    auto* words = new QVBoxLayout;
    words->setContentsMargins(10, 6, 10, 0);
    words->setSpacing(4);
    words->addWidget(m_verdict);
    words->addWidget(m_explanation, 1);
    auto* causes = new QWidget;
    auto* layout = new QHBoxLayout(causes);
    layout->setContentsMargins({});
    layout->addLayout(words, 1);
    layout->addWidget(m_causes, 1);
    return causes;
}

void RegressionsView::refresh(bool rebuild)
{
    if (rebuild)
        gather();
    m_lower->setVisible(!m_entries.empty());
    showCauses();
    if (m_entries.empty())
        draw(nothingToShow());
    drawLanes(true);
}

void RegressionsView::forget()
{
    m_entries.clear();
}

void RegressionsView::gather()
{
    const Summary& summary = *selection().summary();
    m_entries = summary.worstFirst();
    std::erase_if(m_entries, [&](const Entry& each) {
        const Comparison* comparison = each.comparison();
        return comparison == nullptr
            || (m_hideSame->isChecked() && (comparison->verdict == Verdict::Same || comparison->verdict == Verdict::New));
    });
    m_range = rangeOfChanges(m_entries);

    constexpr size_t mostNamed = 20;
    const std::span<const CaseResult> removed =
        summary.run().comparison ? summary.run().comparison->removed : std::span<const CaseResult>();
    QStringList names;
    for (const CaseResult& row : removed.first(std::min(removed.size(), mostNamed)))
        names << text("{} on {}", row.label(), row.target);
    m_removed->setWords(removed.empty() ? QString() : text("{} only in the baseline: {}", removed.size(), names.join(",\n")), Tone::Faint);
}

Chart RegressionsView::nothingToShow() const
{
    const Summary& summary = *selection().summary();
    if (std::ranges::any_of(summary.worstFirst(), &Entry::comparison))
        return Chart::nothing("Nothing changed", "Every result is the same as its baseline, or new. Untick Hide unchanged to see them.");
    if (!summary.outcome())
        return Chart::nothing("No verdicts yet", "Verdicts take all results into account, so they come when the run ends.");
    if (summary.run().comparison)
        return Chart::nothing("Nothing could be compared", "No result was measured. The Summary says why.");
    return Chart::nothing("This run was not compared with anything",
        "Save it as a baseline, change your kernel, and run again with that baseline chosen. Or tick two under Runs, and compare them.");
}

int RegressionsView::placeOfCurrent() const
{
    const auto found = std::ranges::find(m_entries, selection().current());
    return found == m_entries.end() ? -1 : static_cast<int>(found - m_entries.begin());
}

void RegressionsView::drawLanes(bool reveal)
{
    if (m_entries.empty()) {
        m_scroll->hide();
        return;
    }
    const Run& run = selection().summary()->run();
    const auto chartOf = [&](int first, int count) {
        return changesChart(std::span(m_entries).subspan(static_cast<size_t>(first), static_cast<size_t>(count)), m_range,
            selection().current(), run.comparison ? run.comparison->baseline : QString(), look());
    };
    // Only the lanes in view are drawn, however many there are.
    const auto all = static_cast<int>(m_entries.size());
    const int room = plot().lanesThatFit(chartOf(0, 1));
    const int count = std::min(room, all);
    const QSignalBlocker quiet(m_scroll);
    m_scroll->setRange(0, all - count);
    m_scroll->setPageStep(count);
    if (const int place = placeOfCurrent(); reveal && place >= 0)
        m_scroll->setValue(std::clamp(m_scroll->value(), place - count + 1, place));
    m_scroll->setVisible(count < all);

    Chart chart = chartOf(m_scroll->value(), count);
    chart.y.range.high = std::max(chart.y.range.high, (room * 0.65) - 0.5); // a few lanes do not grow tall
    if (count < all)
        chart.caption = text("{} to {} of {}", m_scroll->value() + 1, m_scroll->value() + count, all);
    draw(std::move(chart));
}

void RegressionsView::showCauses()
{
    const Entry& current = selection().current();
    const Comparison* comparison = current.comparison();
    const QString name = text("{} on {}", current.label(), current.row->gpu.name());
    if (comparison == nullptr) {
        m_verdict->setWords("Not compared: " + name, Tone::Faint);
        m_explanation->setText("Click a change above to see what differs from its baseline.");
    } else {
        m_verdict->setWords(text("{}: {}", signedVerdict(*comparison), name), toneOf(comparison->verdict));
        QStringList lines{changeWords(current), capitalised(withoutFlags(comparison->reason))};
        const size_t before = comparison->baselineProcesses.size();
        if (comparison->change)
            lines << text("Threshold {:.3g}%.", 100 * comparison->threshold)
                    + (before == 0 ? "" : text(" Processes: {} of the baseline, {} now.", before, current.figure->processValues.size()));
        if (comparison->identical)
            lines << "The machine code and the launch are identical.";
        if (comparison->verdict == Verdict::New)
            lines << "The baseline has no such result.";
        lines.removeAll({});
        m_explanation->setText(lines.join('\n'));
    }
    m_explanation->setToolTip(plainToolTip(m_explanation->text()));

    std::vector<Difference> differences = comparison != nullptr ? comparison->differences : std::vector<Difference>();
    const std::vector<Edit> edits = comparison != nullptr ? current.row->edits : std::vector<Edit>();
    std::vector<Difference> hashes;
    std::ranges::copy_if(differences, std::back_inserter(hashes), isHash);
    std::erase_if(differences, isHash);
    if (edits.empty() && !hashes.empty() && !comparison->identical)
        differences.push_back({causeWords(hashes).remove(" changed"), {}, "changed"});
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit)
        differences.insert(differences.begin(), {edit->path, {}, edit->words});
    const auto column = [&](const QString& heading, QString Difference::* field) {
        return Column{heading, Column::Kind::Name, [differences, field, links = edits.size()](size_t item) {
                          return Cell{.text = differences[item].*field, .link = item < links && field == &Difference::field};
                      }};
    };
    m_causes->setPlaceholder(comparison != nullptr && comparison->baselineValue && !comparison->fixed
            ? "Nothing that was recorded differs, in the code, the launch or the machine."
            : "There is no baseline to set beside it.");
    m_causes->setTable(differences.size(),
        {column("What differs", &Difference::field), column("Baseline", &Difference::before), column("Now", &Difference::after)});
}

} // namespace gpuci::views
