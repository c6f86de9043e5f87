#pragma once

#include "views/editor/diagnostics.h"
#include "views/editor/editor_library.h"
#include "views/editor/language.h"

#include <map>

namespace gpuci::views {

/// QScintilla in our colours, with messages beneath the lines that they are about. Lines count from 1.
class CodeEdit : public QsciScintilla {
    Q_OBJECT

public:
    CodeEdit(Language language, const QString& content, QWidget* parent = nullptr);

    /// As one step that can be undone.
    void replaceContent(const QString& words);
    int currentLine() const;
    void goToLine(int line);
    /// For the selected lines, or else the current one.
    void shiftLines(bool right);
    void toggleComment();
    /// YAML completes from the project file's schema, and other text from its own words.
    void complete();

    /// Each follows its line through later edits.
    void setDiagnostics(const std::vector<Diagnostic>& diagnostics);
    std::optional<Diagnostic> diagnosticOn(int line) const;

    /// Shows them as heat in the margin, by line. With none, that margin goes.
    void setShares(const std::map<int, double>& shares);

Q_SIGNALS:
    /// Escape was pressed, with no list to close.
    void escaped();

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void applyTheme();
    void fitMargin();
    std::pair<int, int> selectedLines() const;
    void indentUnderKey();
    void offerCompletion(bool asked);

    Language m_language;
    std::vector<std::pair<int, Diagnostic>> m_marks; ///< By Scintilla's handles.
};

} // namespace gpuci::views
