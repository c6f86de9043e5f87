#include "core/format/symbols.h"

#include <QRegularExpression>
#include <cxxabi.h>
#include <memory>

namespace gpuci {

QString demangle(const QString& symbol)
{
    if (!symbol.startsWith("_Z"))
        return symbol; // otherwise a kernel named "f" would come back as "float"
    const std::unique_ptr<char, decltype(&std::free)> spelt(
        abi::__cxa_demangle(qUtf8Printable(symbol), nullptr, nullptr, nullptr), std::free);
    return spelt ? QString(spelt.get()) : symbol;
}

QString withoutAnonymous(QString name)
{
    return name.remove("(anonymous namespace)::");
}

QString kernelName(const QString& symbol)
{
    static const QRegularExpression decoration(R"(^void |\(.*$)");
    return withoutAnonymous(demangle(symbol)).remove(decoration);
}

} // namespace gpuci
