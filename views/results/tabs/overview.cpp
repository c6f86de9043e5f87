#include "views/results/tabs/overview.h"

#include "core/format/wording.h"
#include "remote/text.h"
#include "views/plots/distribution_chart.h"
#include "views/results/table.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSplitter>

namespace gpuci::views {
namespace {

bool matches(const Entry& entry, const QStringList& words)
{
    return std::ranges::all_of(words, [&](const QString& word) {
        const auto has = [&](const QString& field) { return field.contains(word, Qt::CaseInsensitive); };
        const Row& row = *entry.row;
        return has(row.label) || has(row.gpu.target) || has(row.gpu.model) || has(entry.metricName()) || has(row.result->device.backend)
            || has(outcomeCell(entry).text) || checkWords(*row.result).split(", ").contains(word);
    });
}

} // namespace

Overview::Overview(ResultSelection& selection)
    : View("Overview", selection)
    , m_table(new Table("Results"))
    , m_filter(new QLineEdit)
    , m_count(new QLabel)
{
    m_filter->setObjectName("filter");
    m_filter->setAccessibleName("Filter the results");
    m_filter->setPlaceholderText("Filter by name, parameter, GPU or verdict");
    m_filter->setClearButtonEnabled(true);
    m_filter->setMaximumWidth(fontMetrics().height() * 24);
    addOption(m_filter, 1);
    m_attention = addSwitch("Only problems", "Show only what failed, is slower, could not be compared or is doubtful", false);
    m_sideBySide = addSwitch("GPUs side by side", "Give each GPU a column", false);
    m_count->setForegroundRole(QPalette::PlaceholderText);
    addOption(m_count);

    m_table->setObjectName("overviewTable");
    m_table->setPlaceholder("No result matches. Clear the filter, or untick Only problems.");
    splitter().insertWidget(0, m_table);
    splitter().setCollapsible(0, false);
    splitter().setSizes({440, 560});

    connect(m_filter, &QLineEdit::textChanged, this, [this] { invalidate(true); });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &Overview::takeSelection);
    connect(m_table, &QTableView::activated, this, &Overview::opened);
    connect(&plot(), &Plot::clicked, &selection, &ResultSelection::chooseTarget);
}

void Overview::focusFilter()
{
    m_filter->setFocus();
    m_filter->selectAll();
}

void Overview::showBenchmark(const QString& name)
{
    m_attention->setChecked(false);
    m_sideBySide->setChecked(!selection().gpuComparison().gpus.empty());
    m_filter->setText(name);
    invalidate(true);
}

void Overview::refresh(bool rebuild)
{
    const Entry& current = selection().current();
    if (rebuild)
        fillTable();
    if (!m_syncing) // while rows arrive, the table stays where the user put it
        showSelection(!rebuild || selection().summary()->outcome());
    draw(current.figure != nullptr ? distributionChart(selection().overlaid(true), current, {}, look()) : unmeasured(*current.row));
}

void Overview::forget()
{
    const QScopedValueRollback syncing(m_syncing, true);
    m_table->setTable(0, m_table->table().columns());
    m_grid = {};
}

void Overview::fillTable()
{
    const QScopedValueRollback syncing(m_syncing, true);
    const Summary& summary = *selection().summary();
    const QStringList words = m_filter->text().split(' ', Qt::SkipEmptyParts);
    std::vector<Entry> entries = summary.worstFirst();
    std::erase_if(
        entries, [&](const Entry& each) { return (m_attention->isChecked() && !each.needsAttention()) || !matches(each, words); });
    const QString all = counted(std::ssize(summary.worstFirst()), "result");
    m_count->setText(entries.size() < summary.worstFirst().size() ? text("{} of {}", entries.size(), all) : all);

    m_sideBySide->setEnabled(summary.gpus().size() > 1);
    m_byGpu = m_sideBySide->isChecked() && summary.gpus().size() > 1;
    m_grid = m_byGpu ? sideBySide(summary, entries) : Grid{std::move(entries)};
    m_table->setSelectionBehavior(m_byGpu ? QTableView::SelectItems : QTableView::SelectRows);
    m_table->setTable(m_grid.items(), (m_byGpu ? gpuColumns : listColumns)(summary, selection().gpuComparison(), m_grid, look()));
}

Entry Overview::entryAt(const QModelIndex& index) const
{
    if (!index.isValid())
        return {};
    const size_t item = m_table->table().itemAt(index.row());
    if (!m_byGpu || index.column() > 0)
        return m_grid.at(item, m_byGpu ? static_cast<size_t>(index.column()) - 1 : 0);
    return m_grid.first(item);
}

QModelIndex Overview::indexOf(const Entry& entry) const
{
    const auto place = static_cast<size_t>(std::ranges::find(m_grid.entries, entry) - m_grid.entries.begin());
    if (place == m_grid.entries.size())
        return {};
    const TableModel& model = m_table->table();
    return model.index(model.rowOf(place / m_grid.width), m_byGpu ? static_cast<int>(place % m_grid.width) + 1 : 0);
}

void Overview::showSelection(bool scroll)
{
    const QScopedValueRollback syncing(m_syncing, true);
    const QModelIndex current = indexOf(selection().current());
    QItemSelection cells(current, current);
    for (const Entry& other : selection().others())
        cells.select(indexOf(other), indexOf(other));
    m_table->setAutoScroll(scroll);
    m_table->selectionModel()->setCurrentIndex(current, QItemSelectionModel::NoUpdate);
    m_table->setAutoScroll(true);
    m_table->selectionModel()->select(
        cells, QItemSelectionModel::ClearAndSelect | (m_byGpu ? QItemSelectionModel::NoUpdate : QItemSelectionModel::Rows));
}

void Overview::takeSelection()
{
    if (m_syncing)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    std::vector<Entry> chosen;
    for (const QModelIndex& index : m_table->selected(ResultSelection::mostOverlaid))
        if (const Entry entry = entryAt(index); entry.row != nullptr && std::ranges::count(chosen, entry) == 0)
            chosen.push_back(entry);
    if (chosen.empty())
        return;
    const Entry current = entryAt(m_table->currentIndex());
    selection().choose(std::ranges::count(chosen, current) > 0 ? current : chosen.front(), chosen);
}

} // namespace gpuci::views
