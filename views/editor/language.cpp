#include "views/editor/language.h"

#include "core/project/backend.h"
#include "views/editor/editor_library.h"
#include "views/theme/theme.h"

#include <QFileInfo>

namespace gpuci::views {
namespace {

/// C++, with the words of CUDA, HIP and OpenCL.
class KernelLexer : public QsciLexerCPP {
public:
    using QsciLexerCPP::QsciLexerCPP;

    const char* keywords(int set) const override
    {
        static const QByteArray all = QByteArray(QsciLexerCPP::keywords(1))
            + " alignas alignof constexpr decltype noexcept nullptr static_assert size_t half __half __global__ __device__ __host__ "
              "__shared__ "
              "__constant__ __restrict__ __forceinline__ __launch_bounds__ __grid_constant__ __syncthreads threadIdx blockIdx blockDim "
              "gridDim __kernel __global __local __constant __private kernel restrict uint ulong barrier";
        return set == 1 ? all.constData() : QsciLexerCPP::keywords(set);
    }

    /// Which macros are defined is only known on the host, so no branch is greyed out.
    void refreshProperties() override
    {
        QsciLexerCPP::refreshProperties();
        Q_EMIT propertyChanged("lexer.cpp.track.preprocessor", "0");
    }
};

/// Each lexer numbers its styles in its own way, but they describe them alike.
QColor colourOf(const QString& style, bool yaml, const QPalette& palette)
{
    const auto is = [&](const char* word) { return style.contains(word, Qt::CaseInsensitive); };
    if (is("comment"))
        return toneColour(Tone::Faint, palette);
    if (is("string") || is("text block"))
        return toneColour(Tone::Good, palette);
    if (is("number") || is("pre-processor") || is("decorator") || is("reference"))
        return toneColour(Tone::Doubtful, palette);
    return palette.color(is("keyword") || (yaml && is("identifier")) ? QPalette::Link : QPalette::Text);
}

} // namespace

Language languageOf(const QString& path)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    if ((backendOfFile(path) && !isPythonFile(path)) || QStringList{"c", "cc", "cpp", "cxx", "h", "hpp", "inl", "metal"}.contains(suffix))
        return Language::Cpp;
    return suffix == "py" ? Language::Python : suffix == "yml" || suffix == "yaml" ? Language::Yaml : Language::Plain;
}

QString commentMark(Language language)
{
    return language == Language::Cpp ? "//" : "#";
}

QsciLexer* makeLexer(Language language, QObject* parent)
{
    switch (language) {
    case Language::Cpp: return new KernelLexer(parent);
    case Language::Python: return new QsciLexerPython(parent);
    case Language::Yaml: return new QsciLexerYAML(parent);
    case Language::Plain: break;
    }
    return nullptr;
}

void applyColours(QsciLexer& lexer, const QPalette& palette, const QFont& font)
{
    constexpr int styles = 128;
    lexer.setDefaultColor(palette.color(QPalette::Text));
    lexer.setDefaultPaper(palette.color(QPalette::Base));
    lexer.setDefaultFont(font);
    lexer.setPaper(palette.color(QPalette::Base));
    lexer.setFont(font);
    lexer.setEolFill(false);
    for (int style = 0; style < styles; ++style)
        if (const QString description = lexer.description(style); !description.isEmpty())
            lexer.setColor(colourOf(description, qobject_cast<QsciLexerYAML*>(&lexer) != nullptr, palette), style);
}

} // namespace gpuci::views
