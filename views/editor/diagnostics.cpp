#include "views/editor/diagnostics.h"

#include <QRegularExpression>

namespace gpuci::views {

std::vector<Diagnostic> diagnosticsIn(const QString& output, const QDir& folder)
{
    // "k.cu(3): error: ..." is nvcc's, "k.hip:3:9: error: ..." clang's and "error: k.cl:3:9: ..." PoCL's.
    static const QRegularExpression pattern(R"(^(?:(error|warning): )?(.{1,4096}?)(?::(\d+)(?::\d+)?|\((\d+)\)): +(.+))");
    constexpr size_t most = 200;
    std::vector<Diagnostic> found;
    for (const QString& line : output.split('\n')) {
        const QRegularExpressionMatch match = pattern.match(line);
        // Kernels are compiled under the names that they have from the working folder.
        const QString path = match.captured(2);
        const QFileInfo file(QFileInfo(path).isFile() ? path : folder.filePath(path));
        const QString message = match.captured(5).trimmed();
        if (!match.hasMatch() || !file.isFile() || message.startsWith("note:"))
            continue;
        const Diagnostic diagnostic{file.canonicalFilePath(), (match.captured(3) + match.captured(4)).toInt(), message,
            match.captured(1) == "warning" || message.startsWith("warning")};
        if (found.size() < most && std::ranges::count(found, diagnostic) == 0)
            found.push_back(diagnostic);
    }
    return found;
}

} // namespace gpuci::views
