#pragma once

#include "views/editor/diagnostics.h"
#include "views/editor/highlighter.h"

#include <QPlainTextEdit>

namespace gpuci::views {

/// Text with line numbers, highlighting, and messages beside the lines that they are about.
class CodeEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit CodeEdit(Highlighter::Language language, QWidget* parent = nullptr);

    /// Unlike toPlainText(), it keeps non-breaking spaces.
    QString content() const;
    /// As one step that can be undone.
    void replaceContent(const QString& words);
    void goToLine(int line);

    /// Each follows its line through later edits.
    void setDiagnostics(const std::vector<Diagnostic>& diagnostics);
    std::optional<Diagnostic> diagnosticOn(int line) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void forEachVisibleLine(const std::function<void(const QTextBlock&, const QRect&)>& visit) const;
    void placeGutter();
    void paintGutter();

    QWidget* m_gutter;
    Highlighter* m_highlighter;
    std::vector<std::pair<QTextCursor, Diagnostic>> m_marks;
};

} // namespace gpuci::views
