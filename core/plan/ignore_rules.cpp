#include "core/plan/ignore_rules.h"

namespace gpuci {

QString globExpression(const QString& glob)
{
    static const QRegularExpression piece(R"((?<![^/])\*\*(?:/|$)|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|[^\]])*\]|\\?.)");
    QString expression;
    for (const QRegularExpressionMatch& match : piece.globalMatch(glob)) {
        const QString part = match.captured();
        const bool wholeName = match.capturedStart() == 0 || glob[match.capturedStart() - 1] == '/';
        if (part == "**/")
            expression += "(?:.+/)?";
        else if (part == "**" && wholeName && match.capturedEnd() == glob.size())
            expression += ".+";
        else if (part.startsWith('*') || part == "?")
            expression += part == "?" ? "[^/]" : "[^/]*";
        else if (part.startsWith('[') && part.size() > 1)
            expression += "(?!/)" + (part.startsWith("[!") ? "[^" + part.sliced(2) : part);
        else
            expression += QRegularExpression::escape(part.startsWith('\\') && part.size() > 1 ? part.sliced(1) : part);
    }
    return expression;
}

void IgnoreRules::add(const QString& folder, const QByteArray& content)
{
    static const QRegularExpression padding(R"(^\x{FEFF}|(?<!\\) *\r?$|\r$)");
    for (QString line : QString::fromUtf8(content).split('\n')) {
        line.remove(padding);
        if (line.isEmpty() || line.startsWith('#'))
            continue;
        const bool ignores = !line.startsWith('!');
        const bool foldersOnly = line.endsWith('/');
        line = line.mid(ignores ? 0 : 1);
        line.chop(foldersOnly ? 1 : 0);
        const QString glob = line.startsWith('/') ? line.sliced(1) : line.contains('/') ? line : "**/" + line;
        const QString start = QRegularExpression::escape(folder == "/" ? folder : folder + '/');
        if (const QRegularExpression paths(QRegularExpression::anchoredPattern(start + globExpression(glob))); paths.isValid())
            m_rules.push_back({paths, ignores, foldersOnly});
    }
}

bool IgnoreRules::ignores(const QString& path, bool isFolder) const
{
    const auto last = std::find_if(
        m_rules.rbegin(), m_rules.rend(), [&](const Rule& rule) { return (isFolder || !rule.foldersOnly) && path.contains(rule.paths); });
    return last != m_rules.rend() && last->ignores;
}

} // namespace gpuci
