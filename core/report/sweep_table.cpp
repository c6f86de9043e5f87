#include "core/format/units.h"
#include "core/format/wording.h"
#include "core/report/tables.h"
#include "remote/text.h"

namespace gpuci::report {

Table sweepTable(const Summary& summary)
{
    Table table{"Fastest of each sweep",
        {{"Fastest", Column::Kind::Name}, {"GPU", Column::Kind::Name}, {"Result", Column::Kind::Figure}, {"Cases", Column::Kind::Figure},
            {"Lead"}}};
    for (const std::vector<const Row*>& rows : summary.run().isSearch() ? std::span<const std::vector<const Row*>>() : summary.sweeps()) {
        const Row& best = *rows.front();
        const Metric& metric = best.brief->metrics.front();
        const auto ties = std::ranges::count(rows, 1, [](const Row* row) { return row->amongRivals.place; }) - 1;
        const Metric& second = rows[1]->brief->metrics.front();
        const double ratio = conversion(second.unit, metric.unit).value_or(Conversion())(second.value()) / metric.value();
        const QString lead = best.amongRivals.place != 1 ? "none is shown; more processes would tell"
            : ties > 0                                   ? "a tie with " + counted(ties, "other")
                                                         : text("{} as fast as the next", formatSpeed(std::max(ratio, 1 / ratio)));
        table.rows.push_back({{best.label}, {best.gpu.name()}, {formatValue(metric.value(), metric.unit), Tone::Plain, metric.value()},
            {QString::number(rows.size()), Tone::Plain, static_cast<double>(rows.size())},
            {lead, best.amongRivals.place == 1 ? Tone::Plain : Tone::Doubtful}});
    }
    return table;
}

} // namespace gpuci::report
