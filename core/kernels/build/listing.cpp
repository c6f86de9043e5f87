#include "core/kernels/build/listing.h"

#include "core/format/symbols.h"
#include "core/kernels/build/module.h"
#include "remote/text.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

struct Dialect {
    const char* language;
    QRegularExpression start; ///< Captures the kernel's symbol.
    QRegularExpression end;
    QRegularExpression noise; ///< Addresses and comments.
};

const Dialect& dialectOf(const QString& output)
{
    static const Dialect sass{"SASS", QRegularExpression(R"(^\.text\.(\S+):)"), QRegularExpression("^//-----"),
        QRegularExpression(R"(/\*[\da-f]+\*/|//.*|`|\s*;\s*$)")};
    static const Dialect ptx{
        "PTX", QRegularExpression(R"(\.entry ([^\s(]+))"), QRegularExpression("^}"), QRegularExpression(R"(//.*|^[{()]$|;\s*$)")};
    static const Dialect amd{"AMDGCN", QRegularExpression(R"(^([^.\s]\S*):\s+; @)"), QRegularExpression(R"(^\s*\.section|^\.Lfunc_end)"),
        QRegularExpression(";.*")};
    return output.contains(".amdgcn_target") ? amd : output.contains("\n.text.") ? sass : ptx;
}

QString tidied(QStringList lines, const QString& symbol)
{
    static const QRegularExpression label(R"(\.L_x_\d+|\$L__BB\d+_\d+|\.LBB\d+_\d+)");
    static const QRegularExpression padding(R"(^(NOP|\S+:)$)");
    while (!lines.isEmpty() && lines.last().contains(padding))
        lines.removeLast();
    QStringList labels;
    QString listed;
    for (QString& line : lines) {
        for (QRegularExpressionMatch match; (match = label.match(line)).hasMatch();) {
            if (!labels.contains(match.captured()))
                labels << match.captured();
            line.replace(match.capturedStart(), match.capturedLength(), text("L{}", labels.indexOf(match.captured())));
        }
        if (!line.startsWith('.')) // a directive
            listed += line.replace(symbol + "_param_", "param_") + '\n';
    }
    return listed;
}

} // namespace

GeneratedCode readListing(const QString& output, const QString& symbol)
{
    const Dialect& dialect = dialectOf(output);
    std::map<QString, QStringList> kernels;
    QStringList* open = nullptr;
    for (QString& line : output.split('\n')) {
        if (const QRegularExpressionMatch start = dialect.start.match(line); start.hasMatch())
            open = &kernels[start.captured(1)];
        else if (line.contains(dialect.end))
            open = nullptr;
        else if (open != nullptr && !line.remove(dialect.noise).trimmed().isEmpty())
            *open << line.simplified();
    }

    QString instructions;
    if (kernels.contains(symbol))
        instructions = tidied(kernels[symbol], symbol);
    else
        for (const auto& [kernel, lines] : kernels)
            if (!kernelName(kernel).startsWith("gpuci::"))
                instructions += kernelName(kernel) + ":\n" + tidied(lines, kernel);
    return {instructions.isEmpty() ? "" : dialect.language, instructions};
}

} // namespace gpuci
