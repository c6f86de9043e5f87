#pragma once

#include <QString>
#include <vector>

namespace gpuci {

/// One line of two texts side by side.
struct DiffLine {
    enum class Kind {
        Same,
        Operands, ///< In generated code: the same instruction, with other operands.
        Changed,
        Removed,
        Added,
        Fold, ///< Stands for `folded` unchanged lines, and has the numbers of the first.
    };

    struct Side {
        int number = 0; ///< From 1; 0 where this side has no line.
        QString text = {}; ///< With spaces for tabs, and cut if it is very long.
    };

    Kind kind = Kind::Same;
    Side before = {};
    Side after = {};
    int folded = 0;
};

struct Diff {
    std::vector<DiffLine> lines; ///< None if the texts are the same.
    bool rough = false; ///< They differ too much to align in good time, so some lines that stayed may show as changed.

    /// "3 lines changed, 2 added, 40 with other operands"
    QString words() const;
};

/// Folds all unchanged lines but `context` around each change. Line endings and a byte order mark make no difference.
Diff diffText(const QString& before, const QString& after, int context = 3);
/// The same for generated code, in which a small edit renames registers all over. It aligns the lines by their opcodes.
Diff diffListings(const QString& before, const QString& after, int context = 3);

struct Stretch {
    qsizetype start = 0;
    qsizetype length = 0;

    bool operator==(const Stretch&) const = default;
};

/// The words of `line` that differ from those of the line beside it, in order.
std::vector<Stretch> changedWords(const QString& line, const QString& other);

struct DiffPiece {
    QString text;
    bool changed = false;
};

/// One side's text, cut at its changed words. A line with nothing beside it is one piece, and not `changed`.
std::vector<DiffPiece> piecesOf(const DiffLine& line, bool before);

} // namespace gpuci
