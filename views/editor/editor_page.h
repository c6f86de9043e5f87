#pragma once

#include "views/common/background.h"
#include "views/common/file_watch.h"
#include "views/editor/code_edit.h"
#include "views/editor/heat.h"
#include "views/editor/text_file.h"

class QSplitter;

namespace gpuci::views {

class Banner;
class FindBar;

/// One open file. Neither the user's edits nor another program's are ever lost.
class EditorPage : public QWidget {
    Q_OBJECT

public:
    /// Throws InputError if the file cannot be read as text.
    explicit EditorPage(const QString& path, QWidget* parent = nullptr);

    const QString& path() const { return m_file.path(); }
    CodeEdit& code() const { return *m_code; }
    FindBar& findBar() const { return *m_find; }
    bool modified() const { return m_code->isModified(); }

    /// If it cannot, it says why in its banner and returns false.
    bool save();
    /// Goes back to what is on the disk, as one step that can be undone.
    void discard();
    /// Shows those that are about this file. YAML is also checked as it is typed.
    void showDiagnostics(std::vector<Diagnostic> diagnostics);
    /// Likewise.
    void showHeat(Heat heat);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    bool isYaml() const { return languageOf(path()) == Language::Yaml; }
    bool attempt(const std::function<void()>& action);
    void noticeOutsideEdit();
    void takeTheirs();
    void offerChoice();
    void checkYaml();

    TextFile m_file;
    Banner* m_banner;
    CodeEdit* m_code;
    FindBar* m_find;
    HeatPane* m_heat;
    QSplitter* m_splitter;
    FileWatch m_watch;
    QTimer m_typed;
    Background m_check;
};

} // namespace gpuci::views
