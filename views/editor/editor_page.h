#pragma once

#include "views/common/background.h"
#include "views/common/file_watch.h"
#include "views/editor/code_edit.h"
#include "views/editor/text_file.h"

namespace gpuci::views {

class Banner;

/// One open file. Neither the user's edits nor another program's are ever lost.
class EditorPage : public QWidget {
    Q_OBJECT

public:
    /// Throws InputError if the file cannot be read as text.
    explicit EditorPage(const QString& path, QWidget* parent = nullptr);

    const QString& path() const { return m_file.path(); }
    CodeEdit& code() const { return *m_code; }
    bool modified() const { return m_code->document()->isModified(); }

    /// If it cannot, it says why in its banner and returns false.
    bool save();
    /// Shows those that are about this file. YAML is also checked as it is typed.
    void showDiagnostics(std::vector<Diagnostic> diagnostics);

private:
    bool isYaml() const { return Highlighter::languageOf(path()) == Highlighter::Language::Yaml; }
    bool attempt(const std::function<void()>& action);
    void noticeOutsideEdit();
    void takeTheirs();
    void offerChoice();
    void checkYaml();

    TextFile m_file;
    Banner* m_banner;
    CodeEdit* m_code;
    FileWatch m_watch;
    QTimer m_typed;
    Background m_check;
};

} // namespace gpuci::views
