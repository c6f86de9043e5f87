#pragma once

#include <QSyntaxHighlighter>

namespace gpuci::views {

/// Colours YAML, or the C family: CUDA, HIP, OpenCL and C++.
class Highlighter : public QSyntaxHighlighter {
public:
    enum class Language { Plain, C, Yaml };

    Highlighter(Language language, QTextDocument* document);

    static Language languageOf(const QString& path);

protected:
    void highlightBlock(const QString& line) override;

private:
    Language m_language;
};

} // namespace gpuci::views
