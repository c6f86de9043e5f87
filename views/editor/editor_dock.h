#pragma once

#include "core/text/input_error.h"
#include "views/editor/diagnostics.h"

#include <QDockWidget>

class QTabWidget;

namespace gpuci::views {

class EditorPage;

/// The open files, a tab each.
class EditorDock : public QDockWidget {
    Q_OBJECT

public:
    explicit EditorDock(QWidget* parent);

    /// Throws InputError if the file cannot be read as text.
    EditorPage* open(const Location& where);
    /// False if one could not be saved; that one then shows.
    bool saveAll();
    bool hasFiles() const { return !pages().isEmpty(); }
    bool hasUnsaved() const;
    /// Asks whether to save, and calls `then` unless the user cancels or a file cannot be saved.
    void settleUnsaved(const std::function<void()>& then);

    /// They replace the last ones, and also show in files that are opened later.
    void setDiagnostics(std::vector<Diagnostic> diagnostics);

    QList<QAction*> menuActions() const { return {m_save, m_close}; }

private:
    QList<EditorPage*> pages() const;
    bool save(const QList<EditorPage*>& chosen);
    void settle(QList<EditorPage*> chosen, const std::function<void()>& then);
    void closePage(int tab);
    void retitle();

    QTabWidget* m_tabs;
    QAction* m_save;
    QAction* m_close;
    std::vector<Diagnostic> m_diagnostics;
};

} // namespace gpuci::views
