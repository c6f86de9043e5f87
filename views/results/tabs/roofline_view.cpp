#include "views/results/tabs/roofline_view.h"

#include "core/format/units.h"
#include "views/results/table.h"
#include "views/theme/empty_state.h"

#include "core/project/backend.h"
#include <QCheckBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>

namespace gpuci::views {
namespace {

/// Empty if it is.
QString whyNotPlotted(const Row& row)
{
    const CaseResult& result = *row.result;
    const std::optional<Placement> placement = row.figures.empty() ? std::nullopt : row.figures.front().roofline;
    if (placement && placement->intensity)
        return {};
    const QString lead = "The selected case is not plotted: ";
    if (row.figures.empty())
        return lead + "it has no time.";
    if (result.profile && !result.flops && result.profile->flops == 0)
        return lead + "it does no floating-point arithmetic.";
    if (result.bytes && result.flops)
        return lead + "its device has no measured ceiling for it.";
    return lead + (result.profile ? "declare both its bytes and its flops." : "declare both its bytes and its flops, or profile it.");
}

} // namespace

RooflineView::RooflineView(ResultSelection& selection)
    : View("Roofline", selection)
    , m_allGpus(addSwitch("All GPUs", "Draw every GPU's roofs and kernels", true))
    , m_allBenchmarks(addSwitch("All benchmarks", "Untick to keep only the selected benchmark's cases", true))
    , m_absent(new Line("notPlaced"))
    , m_profile(profilesWith(plot().emptyState().addButton("Profile")))
    , m_table(new Table("Shares of the attainable limit"))
{
    addOption(m_absent, 1);
    m_table->setObjectName("rooflineTable");
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    splitter().setOrientation(Qt::Horizontal);
    splitter().addWidget(m_table);
    splitter().setCollapsible(0, false);
    splitter().setSizes({570, 430});

    connect(&plot(), &Plot::clicked, &selection, &ResultSelection::chooseTarget);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (!m_syncing && index.isValid())
            this->selection().choose(*m_rows[m_table->table().itemAt(index.row())].row);
    });
}

/// Where the pane is narrow, the table would have no room for its labels beside the plot.
void RooflineView::resizeEvent(QResizeEvent* /*event*/)
{
    const Qt::Orientation wanted = width() >= 80 * fontMetrics().height() ? Qt::Horizontal : Qt::Vertical;
    if (splitter().orientation() != wanted) {
        splitter().setOrientation(wanted);
        splitter().setSizes(wanted == Qt::Horizontal ? QList{5700, 4300} : QList{6800, 3200});
    }
}

void RooflineView::forget()
{
    const QScopedValueRollback syncing(m_syncing, true);
    m_table->setTable(0, m_table->table().columns());
    m_rows.clear();
}

void RooflineView::refresh(bool rebuild)
{
    const Row& current = *selection().current().row;
    const bool allGpus = m_allGpus->isChecked();
    const bool allBenchmarks = m_allBenchmarks->isChecked();
    const std::pair narrowed(allGpus ? Gpu() : current.gpu, allBenchmarks ? QString() : current.result->benchmark);
    if (std::exchange(m_narrowedTo, narrowed) != narrowed || rebuild) {
        forget();
        m_rows = placeRows(selection().summary()->rows());
        std::erase_if(m_rows, [&](const PlacedRow& each) {
            return (!allGpus && each.row->gpu != current.gpu) || (!allBenchmarks && each.row->result->benchmark != narrowed.second);
        });
        fillTable();
    }
    m_allGpus->setEnabled(selection().summary()->gpus().size() > 1);
    m_table->setVisible(!m_rows.empty());
    showSelection();

    Chart chart = rooflineChart(m_rows, &current, look());
    const CaseResult& result = *current.result;
    m_absent->setWords(chart.empty ? QString() : whyNotPlotted(current), Tone::Faint);
    m_profile->setVisible(!result.profile && traitsNamed(result.device.apiName()).usesNvcc);
    draw(chart.empty ? nothingToPlot() : std::move(chart));
}

Chart RooflineView::nothingToPlot() const
{
    if (std::ranges::none_of(selection().summary()->rows(), [](const Row& row) { return row.result->device.ceilings.has_value(); }))
        return Chart::nothing("This run has no ceilings",
            "A device's memory bandwidth and its FP32 and FP64 rates are measured once, when it runs a kernel that declares "
            "bytes or flops, or is profiled.");
    return Chart::nothing("No kernel has both bytes and flops",
        "Declare them in gpuci.yml, such as bytes: 12 * N and flops: 2 * N. For a CUDA kernel, Profile measures both.");
}

void RooflineView::fillTable()
{
    using Kind = Column::Kind;
    const QScopedValueRollback syncing(m_syncing, true);
    const auto column = [this](const QString& heading, Kind kind, const QString& help, std::function<Cell(const PlacedRow&)> cell) {
        return Column{heading, kind, [this, cell = std::move(cell)](size_t item) { return cell(m_rows[item]); }, help,
            [this](size_t item) { return m_rows[item].words(); }};
    };
    m_table->setTable(m_rows.size(),
        {column("Benchmark", Kind::Name, {}, [](const PlacedRow& each) { return Cell{each.row->label}; }),
            column("GPU", Kind::Name, "Its marker is hollow where the profiler counted the bytes or the operations.",
                [look = look()](const PlacedRow& each) {
                    Cell cell{.text = each.row->gpu.name(), .swatch = look.of(each.row->gpu)};
                    cell.swatch.hollow = each.placement.measured();
                    return cell;
                }),
            column("Of the limit", Kind::Bar, "Its share of what the roof above it allows, and which roof that is.",
                [look = look()](const PlacedRow& each) {
                    const Placement& placement = each.placement;
                    const bool doubtful = !placement.excess.isEmpty();
                    return Cell{.text = formatShare(placement.share) + " of " + placement.roofName()
                            + (doubtful ? ' ' + toneSign(Tone::Doubtful) : QString()),
                        .order = placement.share,
                        .tone = doubtful ? Tone::Doubtful : Tone::Plain,
                        .bar = placement.share,
                        .swatch = look.of(each.row->gpu)};
                })});
}

void RooflineView::showSelection()
{
    const QScopedValueRollback syncing(m_syncing, true);
    const auto item = static_cast<size_t>(std::ranges::find(m_rows, selection().current().row, &PlacedRow::row) - m_rows.begin());
    const QModelIndex index = m_table->table().index(m_table->table().rowOf(item), 0);
    m_table->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

} // namespace gpuci::views
