#pragma once

#include "core/kernels/profiling/line_table.h"

#include <QMap>
#include <QStringList>

namespace gpuci {

/// One SASS instruction of a profiled launch.
struct Instruction {
    QString text;
    SourcePlace place; ///< The innermost of the user's lines that it came from. Without one, a library's file by its name.
    double samples = 0;
    QMap<QString, double> stalls; ///< The samples by reason, as Stall names them.
    double executed = 0; ///< By warps,
    double threads = 0; ///< and by their threads.
    double wastedSectors = 0;
    double bankConflicts = 0;
    double localSectors = 0;

    /// With its modifiers, such as "LDG.E.128".
    QString opcode() const;
};

/// In the order of their addresses.
using Instructions = std::vector<Instruction>;

/// ncu quotes every field without escaping the quotes inside, and writes its own messages between the rows.
std::vector<QStringList> rowsOfNcuCsv(const QString& csv);

/// Reads `ncu --page source --print-source cuda,sass --csv`, of one launch. `files` are the user's.
Instructions readSourcePage(const QString& csv, const std::vector<LineTable>& tables, const QStringList& files);

} // namespace gpuci
