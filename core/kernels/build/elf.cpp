#include "core/kernels/build/elf.h"

#include <algorithm>
#include <elf.h>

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
    elf.flags = header[0].e_flags;
    const auto sections = table<Elf64_Shdr>(slice(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr)));
    for (const Elf64_Shdr& section : sections)
        elf.sections.push_back({{}, section.sh_type, section.sh_flags, section.sh_addralign, section.sh_size, section.sh_link,
            section.sh_type == SHT_NOBITS ? QByteArray() : slice(file, section.sh_offset, section.sh_size)});

    const auto nameIn = [&](size_t strings, qsizetype offset) {
        const QByteArray names = strings < sections.size() ? elf.sections[strings].content : QByteArray();
        return offset < names.size() ? QString::fromUtf8(names.constData() + offset) : QString();
    };
    for (size_t i = 0; i < sections.size(); ++i) {
        Section& section = elf.sections[i];
        section.name = nameIn(header[0].e_shstrndx, sections[i].sh_name);
        if (section.type == SHT_SYMTAB || section.type == SHT_DYNSYM)
            for (const Elf64_Sym& symbol : table<Elf64_Sym>(section.content))
                section.symbols.push_back({nameIn(section.link, symbol.st_name), static_cast<quint8>(ELF64_ST_TYPE(symbol.st_info)),
                    symbol.st_other, symbol.st_shndx, symbol.st_value, symbol.st_size});
        if (section.type == SHT_RELA)
            for (const Elf64_Rela& entry : table<Elf64_Rela>(section.content))
                section.relocations.push_back({entry.r_offset, ELF64_R_TYPE(entry.r_info), ELF64_R_SYM(entry.r_info), entry.r_addend});
        if (section.type == SHT_REL)
            for (const Elf64_Rel& entry : table<Elf64_Rel>(section.content))
                section.relocations.push_back({entry.r_offset, ELF64_R_TYPE(entry.r_info), ELF64_R_SYM(entry.r_info), 0});
        if (section.type == SHT_SYMTAB)
            std::ranges::copy_if(section.symbols, std::back_inserter(elf.symbols),
                [](const Symbol& symbol) { return symbol.section != SHN_UNDEF && symbol.type != STT_SECTION && symbol.type != STT_FILE; });
    }
    return elf;
}

} // namespace gpuci
