#pragma once

#include "core/text/input_error.h"
#include "views/editor/diagnostics.h"
#include "views/editor/heat.h"

#include <QDockWidget>

class QTabWidget;

namespace gpuci::views {

class EditorPage;

/// The open files, a tab each. Without any, it hides and gives its place back.
class EditorDock : public QDockWidget {
    Q_OBJECT

public:
    explicit EditorDock(QWidget* parent);

    /// Throws InputError if the file cannot be read as text.
    EditorPage* open(const Location& where);
    /// False if one could not be saved; that one then shows.
    bool saveAll();
    bool hasFiles() const { return !pages().isEmpty(); }
    /// Their names.
    QStringList unsaved() const;
    /// Null if no file is open.
    EditorPage* currentPage() const;
    /// Asks whether to save, and calls `then` unless the user cancels or a file cannot be saved.
    void settleUnsaved(const std::function<void()>& then);

    /// They replace the last ones, and also show in files that are opened later.
    void setDiagnostics(std::vector<Diagnostic> diagnostics);
    /// Likewise.
    void setHeat(Heat heat);

    /// Each file, and its line.
    QStringList saveState() const;
    /// Passes over those that can no longer be read.
    void restoreState(const QStringList& state);

    QList<QAction*> fileActions() const { return m_fileActions; }
    QList<QAction*> editActions() const { return m_editActions; }

Q_SIGNALS:
    void escaped();
    void couldNotSave(const QString& file);

private:
    void createActions();
    void askForLine(EditorPage& page);
    QList<EditorPage*> pages() const;
    bool save(const QList<EditorPage*>& chosen);
    void settle(QList<EditorPage*> chosen, const std::function<void()>& then);
    void closePage(int tab);
    void retitle();

    QTabWidget* m_tabs;
    QList<QAction*> m_fileActions;
    QList<QAction*> m_editActions;
    std::vector<Diagnostic> m_diagnostics;
    Heat m_heat;
};

} // namespace gpuci::views
