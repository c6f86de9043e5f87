#include "core/report/table.h"

#include "core/format/units.h"

#include <algorithm>

namespace gpuci::report {

Cell rateCell(const std::optional<double>& perSecond, const char* unit)
{
    return perSecond > 0 ? Cell{formatRate(*perSecond, unit), Tone::Plain, perSecond} : Cell();
}

Table withoutEmptyColumns(Table table)
{
    for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
        if (std::ranges::all_of(table.rows, [&](const std::vector<Cell>& row) { return row.begin()[column].text.isEmpty(); })) {
            table.columns.erase(table.columns.begin() + column);
            for (std::vector<Cell>& row : table.rows)
                row.erase(row.begin() + column);
        }
    }
    return table;
}

} // namespace gpuci::report
