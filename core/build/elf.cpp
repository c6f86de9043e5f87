#include "core/build/elf.h"

#include <algorithm>
#include <cxxabi.h>
#include <elf.h>
#include <memory>

namespace gpuci {
namespace {

QByteArray slice(const QByteArray& bytes, quint64 offset, quint64 size)
{
    const auto total = static_cast<quint64>(bytes.size());
    return offset <= total && size <= total - offset ? bytes.sliced(static_cast<qsizetype>(offset), static_cast<qsizetype>(size))
                                                     : QByteArray();
}

template <class T> std::vector<T> table(const QByteArray& bytes)
{
    std::vector<T> entries(static_cast<size_t>(bytes.size()) / sizeof(T));
    std::copy_n(bytes.begin(), entries.size() * sizeof(T), reinterpret_cast<char*>(entries.data()));
    return entries;
}

} // namespace

Elf Elf::parse(const QByteArray& file)
{
    Elf elf;
    const auto header = table<Elf64_Ehdr>(slice(file, 0, sizeof(Elf64_Ehdr)));
    if (header.empty() || !file.startsWith(ELFMAG))
        return elf;
    const auto sections = table<Elf64_Shdr>(slice(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr)));
    for (const Elf64_Shdr& section : sections)
        elf.sections.push_back({{}, (section.sh_flags & SHF_ALLOC) != 0, section.sh_size,
            section.sh_type == SHT_NOBITS ? QByteArray() : slice(file, section.sh_offset, section.sh_size)});

    const auto nameIn = [&](size_t strings, qsizetype offset) {
        const QByteArray names = strings < sections.size() ? elf.sections[strings].content : QByteArray();
        return offset < names.size() ? QString::fromUtf8(names.constData() + offset) : QString();
    };
    for (size_t i = 0; i < sections.size(); ++i) {
        elf.sections[i].name = nameIn(header[0].e_shstrndx, sections[i].sh_name);
        if (sections[i].sh_type != SHT_SYMTAB)
            continue;
        for (const Elf64_Sym& symbol : table<Elf64_Sym>(elf.sections[i].content))
            if (const int type = ELF64_ST_TYPE(symbol.st_info); symbol.st_shndx != SHN_UNDEF && type != STT_SECTION && type != STT_FILE)
                elf.symbols.push_back({nameIn(sections[i].sh_link, symbol.st_name), type == STT_FUNC});
    }
    return elf;
}

QString demangle(const QString& symbol)
{
    if (!symbol.startsWith("_Z"))
        return symbol; // otherwise a kernel named "f" would come back as "float"
    const std::unique_ptr<char, decltype(&std::free)> spelt(
        abi::__cxa_demangle(qUtf8Printable(symbol), nullptr, nullptr, nullptr), std::free);
    return spelt ? QString(spelt.get()) : symbol;
}

} // namespace gpuci
