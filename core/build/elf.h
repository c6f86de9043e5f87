#pragma once

#include <QByteArray>
#include <QString>
#include <vector>

namespace gpuci {

/// The little of a 64-bit ELF file that tells kernels apart. Cubins, AMD code objects and Linux
/// object files are all of this kind.
struct Elf {
    struct Section {
        QString name;
        bool loaded = false;
        quint64 size = 0;
        QByteArray content;
    };

    struct Symbol {
        QString name;
        bool function = false;
    };

    std::vector<Section> sections;
    std::vector<Symbol> symbols; ///< The functions and variables that it defines.

    /// What is out of bounds reads as empty.
    static Elf parse(const QByteArray& file);
};

/// As C++ spells it, or unchanged if it is not a mangled name.
QString demangle(const QString& symbol);

} // namespace gpuci
