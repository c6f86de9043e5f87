#pragma once

#include <QByteArray>
#include <QString>
#include <vector>

namespace gpuci {

struct SourcePlace {
    QString file;
    int line = 0;

    bool operator==(const SourcePlace&) const = default;
};

/// The lines of one function's instructions.
class LineTable {
public:
    struct Row {
        quint64 offset = 0;
        SourcePlace place;
        size_t caller = 0; ///< The row of the call that it was inlined into, from 1, or else 0.
    };

    std::vector<Row> rows;

    /// The instruction's own line, then the line that called that, and so on outwards.
    std::vector<SourcePlace> callsAt(quint64 offset) const;
};

/// Of the cubins that lie anywhere in these bytes, such as a report of Nsight Compute. Its own listing gives the callers
/// of only the first instruction of each inlined call.
std::vector<LineTable> lineTablesIn(const QByteArray& bytes);

} // namespace gpuci
