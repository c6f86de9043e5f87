#pragma once

#include <QStringList>
#include <optional>
#include <vector>

namespace gpuci::report {

enum class Tone { Plain, Good, Bad, Doubtful, Faint };

struct Cell {
    QString text;
    Tone tone = Tone::Plain;
    std::optional<double> order = {}; ///< What it sorts by, if not by its text.
};

struct Column {
    enum class Kind {
        Name, ///< A user's, to be shown letter for letter.
        Words,
        Figure,
    };

    QString heading;
    Kind kind = Kind::Words;
};

/// Plain text in rows and columns, which each format draws in its own way.
struct Table {
    QString title;
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows = {};
};

Table withoutEmptyColumns(Table table);

} // namespace gpuci::report
