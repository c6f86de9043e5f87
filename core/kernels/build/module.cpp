#include "core/kernels/build/module.h"

#include "core/format/symbols.h"
#include "core/kernels/build/elf.h"
#include "core/kernels/build/resources.h"
#include "core/project/expression.h"
#include "remote/file_bundle.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QtEndian>
#include <elf.h>
#include <set>

namespace gpuci {
namespace {

QStringList templateArguments(const QString& spelt)
{
    const qsizetype open = spelt.indexOf('<');
    return splitList(spelt.mid(open + 1, spelt.lastIndexOf('>') - open - 1));
}

std::vector<FunctionParameter> readSignature(const QString& signature)
{
    std::vector<FunctionParameter> parameters;
    for (const QString& parameter : templateArguments(signature)) {
        const QStringList facts = templateArguments(parameter);
        parameters.push_back({{}, facts.value(0), static_cast<Passing>(facts.value(1).toInt()),
            static_cast<Element>(facts.value(2).toInt()), facts.value(3).toULongLong(), facts.value(4) == "1"});
    }
    return parameters;
}

/// A marker spells its kernel as "&a::k" or "&(void k<1>(int))", after the type "void (*)(int)".
bool marks(const QString& address, const QString& type, const QString& kernel)
{
    const QString name = address.startsWith("&(") ? address.sliced(2).chopped(1) : address.mid(1);
    const QString parameters = type.section("(*)", 1);
    return kernel == name || kernel == name + parameters || kernel + parameters == name;
}

/// Hashes all of a module that can reach the device when one kernel runs. Equal hashes are taken as proof of the
/// same work, so a section counts unless it is known not to matter.
class CodeHasher {
public:
    explicit CodeHasher(const Elf& elf)
        : m_elf(elf)
    {
        static const QRegularExpression ofOneFunction(R"(^((?:\.rela?)?\.(?:text|nv\.(?:info|shared|local|constant\d+)))\.(.+))");
        constexpr quint8 cudaKernel = 0x10;
        std::set<QString> kernels;
        for (const Elf::Symbol& symbol : elf.symbols)
            if (symbol.type == STT_FUNC && (symbol.other & cudaKernel) != 0)
                kernels.insert(symbol.name);
        for (const Elf::Section& section : elf.sections) {
            const QRegularExpressionMatch match = ofOneFunction.match(section.name);
            m_parts.push_back({match.hasMatch() ? match.captured(1) : section.name,
                kernels.contains(match.captured(2)) ? match.captured(2) : QString(), isInert(section)});
        }
    }

    /// `filled` are the variables that get their values by name.
    QString hash(const QString& kernel, const QStringList& filled)
    {
        chooseSections(kernel);
        QByteArray all = QByteArray::number(m_elf.flags & 0xffffff); // in a cubin, the top byte is a section's number
        for (const auto& [index, rank] : m_ranks) {
            const Elf::Section& section = m_elf.sections[index];
            const bool attributes = m_parts[index].kind == ".nv.info";
            const bool relocations = section.type == SHT_REL || section.type == SHT_RELA;
            const QByteArray content = attributes ? spellAttributes(section) : relocations ? spellRelocations(section) : section.content;
            const quint64 size = attributes || relocations ? static_cast<quint64>(content.size()) : section.size;
            all += text("\n{} {} {} {}:", m_parts[index].kind, section.flags, section.alignment, size).toUtf8() + content;
        }
        for (const QString& name : QStringList{kernel} + filled)
            if (const auto symbol = std::ranges::find(m_elf.symbols, name, &Elf::Symbol::name); symbol != m_elf.symbols.end())
                all += placeOf(*symbol);
        return remote::contentHash(all);
    }

private:
    struct Part {
        QString kind; ///< The section's name, less its function's.
        QString kernel; ///< If it belongs to one.
        bool inert = false;
    };

    /// Names, debug information, the compiler's command line, and what only restates the code: its call graph,
    /// which other architectures could run it, and its "Mercury" copy for those.
    static bool isInert(const Elf::Section& section)
    {
        static const QRegularExpression name(
            R"(^(\.rela?)?\.(nv_)?debug[_.]|^\.nv\.(cap)?merc\.|^\.(comment|note\.nv\.tkinfo|nv\.(callgraph|prototype|compat))$)");
        static const std::set<quint32> types{SHT_NULL, SHT_SYMTAB, SHT_DYNSYM, SHT_STRTAB, SHT_HASH, SHT_GNU_HASH, SHT_DYNAMIC};
        return types.contains(section.type) || section.name.contains(name)
            || ((section.type == SHT_REL || section.type == SHT_RELA) && section.relocations.empty());
    }

    /// Another kernel counts only if something points to it, as for a launch from the device.
    void chooseSections(const QString& kernel)
    {
        std::set<QString> reached{QString(), kernel};
        for (size_t known = 0; std::exchange(known, reached.size()) != reached.size();) {
            m_ranks.clear();
            for (size_t i = 0; i < m_parts.size(); ++i) {
                if (m_parts[i].inert || !reached.contains(m_parts[i].kernel))
                    continue;
                m_ranks.emplace(i, m_ranks.size());
                for (const Elf::Relocation& relocation : m_elf.sections[i].relocations)
                    if (const size_t target = symbolOf(m_elf.sections[i], relocation.symbol).section; target < m_parts.size())
                        reached.insert(m_parts[target].kernel);
            }
        }
    }

    Elf::Symbol symbolOf(const Elf::Section& user, size_t number) const
    {
        const bool known = user.link < m_elf.sections.size() && number < m_elf.sections[user.link].symbols.size();
        return known ? m_elf.sections[user.link].symbols[number] : Elf::Symbol{QString::number(number)};
    }

    /// A symbol's number shifts with debug information and with other kernels; this does not.
    QByteArray placeOf(const Elf::Symbol& symbol) const
    {
        const auto rank = m_ranks.find(symbol.section);
        return text("({} {} {})", rank != m_ranks.end() ? QString::number(rank->second) : symbol.name, symbol.value, symbol.size).toUtf8();
    }

    QByteArray spellRelocations(const Elf::Section& section) const
    {
        QByteArray spelt;
        for (const Elf::Relocation& entry : section.relocations)
            spelt += text("{} {} {}", entry.offset, entry.type, entry.addend).toUtf8() + placeOf(symbolOf(section, entry.symbol));
        return spelt;
    }

    /// NVIDIA keeps launch bounds, cluster sizes, register counts and the like in records: a byte for the format, one
    /// for the attribute, and two for its value or else for the length of what follows.
    QByteArray spellAttributes(const Elf::Section& section) const
    {
        constexpr char withLength = 4;
        constexpr char externals = 0x0f;
        // The bank of the parameters; the frame's size, the least and most stack, and the registers.
        static const QByteArray aboutASymbol = "\x0a\x11\x12\x23\x2f";
        QByteArrayList records;
        for (QByteArray rest = section.content; !rest.isEmpty();) {
            const bool followed = rest.size() >= 4 && rest[0] == withLength;
            const QByteArray record = rest.left(4 + (followed ? qFromLittleEndian<quint16>(rest.constData() + 2) : 0));
            rest.remove(0, record.size());
            const qsizetype words = followed ? record.size() / 4 - 1 : 0;
            const qsizetype symbols = words == 0 ? 0 : record[1] == externals ? words : aboutASymbol.count(record[1]);
            QByteArray spelt = record.left(4);
            bool ofAnotherKernel = false;
            for (qsizetype word = 1; word <= symbols; ++word) {
                const Elf::Symbol symbol = symbolOf(section, qFromLittleEndian<quint32>(record.constData() + (4 * word)));
                ofAnotherKernel = symbols == 1 && symbol.section != SHN_UNDEF && !m_ranks.contains(symbol.section);
                spelt += placeOf(symbol);
            }
            if (!ofAnotherKernel)
                records << spelt + record.mid(4 + (4 * symbols));
        }
        std::ranges::sort(records);
        return records.join();
    }

    const Elf& m_elf;
    std::vector<Part> m_parts; ///< One for each section.
    std::map<size_t, size_t> m_ranks; ///< The sections that count, and the place of each among those.
};

QStringList writableVariables(const Elf& elf)
{
    static const QStringList sections{".nv.global", ".nv.global.init", ".data", ".bss"};
    static const QRegularExpression compilersOwn(R"(^(\$|__cudart_|__unnamed_|__hip_cuid_))"); // texts and tables
    QStringList names;
    for (const Elf::Symbol& symbol : elf.symbols)
        if (symbol.size > 0 && symbol.section < elf.sections.size() && sections.contains(elf.sections[symbol.section].name)
            && !symbol.name.contains(compilersOwn))
            names << symbol.name;
    return names;
}

} // namespace

Module Module::fromElf(const QByteArray& product, const QString& log, const QStringList& symbolNames)
{
    const Elf elf = Elf::parse(product);
    std::map<QString, Code> resources = readResources(log);
    std::vector<std::pair<QString, const Elf::Symbol*>> spelt;
    spelt.reserve(elf.symbols.size());
    for (const Elf::Symbol& symbol : elf.symbols)
        spelt.emplace_back(demangle(symbol.name), &symbol);
    const auto symbolWhere = [&](const auto& matches) {
        const auto found =
            std::ranges::find_if(spelt, [&](const auto& each) { return matches(each.first, each.second->type == STT_FUNC); });
        return found == spelt.end() ? QString() : found->second->name;
    };

    Module module;
    std::vector<int> kernels;
    for (const auto& [name, symbol] : spelt) {
        if (symbol->type != STT_FUNC || !name.startsWith("void gpuci::") || !name.endsWith(">()"))
            continue;
        const QStringList marker = templateArguments(name);
        const int index = marker.value(0).toInt();
        const std::vector<FunctionParameter> parameters = readSignature(marker.value(1));
        if (name.startsWith("void gpuci::functionMarker<")) {
            module.functions[index] = {"gpuci_call", parameters, {}, resources};
        } else if (name.startsWith("void gpuci::kernelMarker<")) {
            const QString kernel = symbolWhere(
                [&](const QString& other, bool function) { return function && marks(marker.value(3), marker.value(2), other); });
            module.functions[index] = {kernel, parameters, resources[kernel]};
            kernels.push_back(index);
        } else if (name.startsWith("void gpuci::symbolMarker<") && !parameters.empty()) {
            module.symbols[index] = parameters.front();
            module.symbols[index].name = symbolWhere(
                [&](const QString& other, bool function) { return !function && withoutAnonymous(other) == symbolNames.value(index); });
        }
    }
    QStringList filled;
    for (const auto& [index, symbol] : module.symbols)
        filled << symbol.name;
    CodeHasher hasher(elf);
    for (const int index : kernels)
        module.functions[index].code.hash = hasher.hash(module.functions[index].symbol, filled);
    if (module.functions.empty())
        module.functions[0].kernels = resources; // a whole program
    module.variables = writableVariables(elf);
    return module;
}

Module Module::fromRecords(const QByteArray& product)
{
    Module module;
    for (const QByteArray& line : product.split('\n')) {
        const QJsonObject record = QJsonDocument::fromJson(line).object();
        if (record["type"] == "binary")
            for (auto& [index, function] : module.functions)
                function.code.hash = remote::contentHash((record["hash"].toString() + function.symbol).toUtf8());
        if (record["type"] != "kernel")
            continue;
        Function& function = module.functions[static_cast<int>(module.functions.size())];
        function.symbol = record["name"].toString();
        function.code.sharedBytes = record["shared"].toDouble();
        for (qsizetype i = 0; i < record["names"].toArray().size(); ++i)
            function.parameters.push_back({record["names"][i].toString(), record["types"][i].toString(),
                static_cast<Passing>(record["passings"][i].toInt()), static_cast<Element>(record["elements"][i].toInt()),
                static_cast<quint64>(record["sizes"][i].toInteger()), false, record["padded"][i].toInt() == 1});
    }
    return module;
}

} // namespace gpuci
