#pragma once

#include <QByteArray>
#include <QString>
#include <vector>

namespace gpuci {

/// The little of a 64-bit ELF file that tells kernels apart. Cubins, AMD code objects and Linux
/// object files are all of this kind.
struct Elf {
    struct Symbol {
        QString name;
        quint8 type = 0; ///< STT_FUNC, for example.
        quint8 other = 0;
        size_t section = 0; ///< 0 if the file does not define it.
        quint64 value = 0;
        quint64 size = 0;
    };

    struct Relocation {
        quint64 offset = 0;
        quint64 type = 0;
        size_t symbol = 0; ///< In the table that its section links to.
        qint64 addend = 0;
    };

    struct Section {
        QString name;
        quint32 type = 0;
        quint64 flags = 0;
        quint64 alignment = 0;
        quint64 size = 0;
        size_t link = 0;
        QByteArray content;
        std::vector<Symbol> symbols = {}; ///< If it is a table of those.
        std::vector<Relocation> relocations = {}; ///< Likewise.
    };

    quint32 flags = 0; ///< For a GPU, its architecture and modes.
    std::vector<Section> sections;
    std::vector<Symbol> symbols; ///< The functions and variables that it defines.

    /// What is out of bounds reads as empty.
    static Elf parse(const QByteArray& file);
};

} // namespace gpuci
