#include "views/editor/highlighter.h"

#include "views/theme/theme.h"

#include <QFileInfo>
#include <QGuiApplication>
#include <QRegularExpression>

namespace gpuci::views {
namespace {

// Both patterns have a group for each kind of token, in this order.
enum Token { Comment = 1, String, Keyword, Special, Number };

const QRegularExpression cTokens(R"((//.*|/\*.*?(?:\*/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|)"
                                 R"(\b(auto|bool|break|case|char|class|const|constexpr|continue|default|do|double|else|enum|extern|false|)"
                                 R"((?:float|half|u?int|u?long)\d*|for|if|inline|namespace|nullptr|return|short|size_t|sizeof|static|)"
                                 R"(struct|switch|template|true|typedef|typename|u?int\d+_t|unsigned|using|void|volatile|while)\b|)"
                                 R"((^\s*#\s*\w+|\b(?:__\w+|threadIdx|blockIdx|blockDim|gridDim|get_\w+_(?:id|size)|barrier|GPUCI_\w+))|)"
                                 R"((\b\d[\w.']*))");
const QRegularExpression yamlTokens(R"(((?<!\S)#.*)|((?<![^\s\[{,])(?:"(?:\\.|[^"\\])*"|'[^']*'))|((?<![^\s\[{,])[\w.<-]+(?=:(?:\s|$)))|)"
                                    R"(((?<!\S)[&*][\w-]+|\b(?:true|false|null)\b)|((?<![\w.-])-?\d[\d.]*(?:e[-+]?\d+)?(?![\w-])))");

QColor colourOf(int token)
{
    const QPalette palette = QGuiApplication::palette();
    constexpr std::array<QRgb, 4> onLight{0x0a6b3d, 0x0550ae, 0x8238c8, 0x953800};
    constexpr std::array<QRgb, 4> onDark{0x8fd6a4, 0x79b8ff, 0xd2a8ff, 0xffb070};
    return token == Comment ? toneColour(Tone::Faint, palette)
                            : QColor((isDark(palette) ? onDark : onLight)[static_cast<size_t>(token - String)]);
}

} // namespace

Highlighter::Highlighter(Language language, QTextDocument* document)
    : QSyntaxHighlighter(document)
    , m_language(language)
{
}

Highlighter::Language Highlighter::languageOf(const QString& path)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "yml" || suffix == "yaml")
        return Language::Yaml;
    return QStringList{"cu", "cuh", "hip", "cl", "c", "cc", "cpp", "cxx", "h", "hpp", "metal"}.contains(suffix) ? Language::C
                                                                                                                : Language::Plain;
}

void Highlighter::highlightBlock(const QString& line)
{
    if (m_language == Language::Plain)
        return;
    constexpr int inComment = 1;
    qsizetype start = 0;
    setCurrentBlockState(0);
    if (previousBlockState() == inComment) {
        const qsizetype end = line.indexOf("*/");
        start = end < 0 ? line.size() : end + 2;
        setFormat(0, static_cast<int>(start), colourOf(Comment));
        setCurrentBlockState(end < 0 ? inComment : 0);
    }
    for (const QRegularExpressionMatch& match : (m_language == Language::C ? cTokens : yamlTokens).globalMatch(line, start)) {
        setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), colourOf(match.lastCapturedIndex()));
        if (const QString comment = match.captured(Comment); comment.startsWith("/*") && !comment.sliced(2).endsWith("*/"))
            setCurrentBlockState(inComment);
    }
}

} // namespace gpuci::views
