#include "core/build/module.h"

#include "core/build/elf.h"
#include "core/project/expression.h"
#include "remote/parcel.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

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

/// The kernel's instructions, and all constants that it could read.
QString codeHash(const Elf& elf, const QString& kernel)
{
    static const QRegularExpression ofOneKernel(R"(^\.(?:text|nv\.shared|nv\.constant\d+|nv\.local)\.(.+))");
    QByteArray code;
    for (const Elf::Section& section : elf.sections) {
        const QString owner = ofOneKernel.match(section.name).captured(1);
        const bool content =
            section.name.startsWith(".nv.") || QStringList{"text", "rodata", "data"}.contains(section.name.section('.', 1, 1));
        if (section.loaded && content && (owner.isEmpty() || owner == kernel))
            code += QByteArray::number(section.size) + ':' + section.content;
    }
    return remote::contentHash(code);
}

/// By kernel, from `ptxas -v` or clang's kernel-resource-usage remarks.
std::map<QString, Code> readResources(const QString& log)
{
    static const QRegularExpression start(R"((?:Compiling entry function '|Function Name: )([^'\s]+))");
    static const QRegularExpression registers(R"(Used (\d+) registers|\bVGPRs: (\d+))");
    static const QRegularExpression spills(R"((\d+) bytes spill stores|ScratchSize \S+ (\d+))");
    static const QRegularExpression shared(R"((\d+) bytes smem|LDS Size \S+ (\d+))");
    std::map<QString, Code> resources;
    Code* code = nullptr;
    for (const QString& line : log.split('\n')) {
        if (const QString kernel = start.match(line).captured(1); !kernel.isEmpty()) {
            code = &resources[kernel];
            code->spillBytes = code->sharedBytes = 0;
        }
        for (const auto& [pattern, field] :
            {std::pair{&registers, &Code::registers}, {&spills, &Code::spillBytes}, {&shared, &Code::sharedBytes}})
            if (const QRegularExpressionMatch match = pattern->match(line); code != nullptr && match.hasMatch())
                code->*field = std::max((code->*field).value_or(0), match.captured(match.lastCapturedIndex()).toDouble());
    }
    std::erase_if(resources, [](const auto& entry) { return demangle(entry.first).startsWith("void gpuci::"); });
    return resources;
}

/// For a launcher: the most that any of its kernels uses.
Code largest(const std::map<QString, Code>& resources)
{
    Code most;
    for (const auto& [kernel, code] : resources)
        for (const auto field : {&Code::registers, &Code::spillBytes, &Code::sharedBytes})
            most.*field = std::max(most.*field, code.*field);
    return most;
}

QString withoutAnonymous(QString name)
{
    return name.remove("(anonymous namespace)::");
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
        const auto found = std::ranges::find_if(spelt, [&](const auto& each) { return matches(each.first, each.second->function); });
        return found == spelt.end() ? QString() : found->second->name;
    };

    Module module;
    for (const auto& [name, symbol] : spelt) {
        if (!symbol->function || !name.startsWith("void gpuci::") || !name.endsWith(">()"))
            continue;
        const QStringList marker = templateArguments(name);
        const int index = marker.value(0).toInt();
        const std::vector<FunctionParameter> parameters = readSignature(marker.value(1));
        if (name.startsWith("void gpuci::functionMarker<")) {
            module.functions[index] = {"gpuci_call", parameters, largest(resources)};
        } else if (name.startsWith("void gpuci::kernelMarker<")) {
            const QString kernel = symbolWhere(
                [&](const QString& other, bool function) { return function && marks(marker.value(3), marker.value(2), other); });
            module.functions[index] = {kernel, parameters, resources[kernel]};
            module.functions[index].code.hash = codeHash(elf, kernel);
        } else if (name.startsWith("void gpuci::symbolMarker<") && !parameters.empty()) {
            module.symbols[index] = parameters.front();
            module.symbols[index].name = symbolWhere(
                [&](const QString& other, bool function) { return !function && withoutAnonymous(other) == symbolNames.value(index); });
        }
    }
    if (module.functions.empty())
        module.functions[0].code = largest(resources); // a whole program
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
            function.parameters.push_back(
                {record["names"][i].toString(), record["types"][i].toString(), static_cast<Passing>(record["passings"][i].toInt()),
                    static_cast<Element>(record["elements"][i].toInt()), static_cast<quint64>(record["sizes"][i].toInteger())});
    }
    return module;
}

QString diagnostics(const QString& log)
{
    static const QRegularExpression report(
        R"(^(ptxas info.*|\s+\d+ bytes stack frame.*|.*kernel-resource-usage\](\n[^\n]*\n[\s\d|]*\^$)?)\n?)",
        QRegularExpression::MultilineOption);
    return QString(log).remove(report).trimmed();
}

QString kernelName(const QString& symbol)
{
    static const QRegularExpression decoration(R"(^void |\(.*$)");
    return withoutAnonymous(demangle(symbol)).remove(decoration);
}

} // namespace gpuci
