#pragma once

#include "core/request/draft.h"
#include "views/common/background.h"
#include "views/machines/dialog_prompter.h"

#include <QDialog>

class QComboBox;
class QProgressBar;
class QStackedWidget;

namespace gpuci::views {

class Banner;

/// Has a compiler read a kernel file, offers a form for each of its kernels, and adds the chosen one to the project file.
class KernelDialog : public QDialog {
    Q_OBJECT

public:
    /// It starts with the first of `compilers`. `reading` must outlive it, so that closing it never waits for a machine.
    KernelDialog(QString source, QString projectFile, std::vector<Target> compilers, std::shared_ptr<Questions> questions,
        Background& reading, QWidget* parent);

    void accept() override;
    void done(int result) override;

private:
    void read();
    void showDrafts(const std::vector<Draft>& drafts);

    QString m_source;
    QString m_projectFile;
    std::vector<Target> m_compilers;
    std::shared_ptr<Questions> m_questions;
    Background& m_reading;
    QComboBox* m_machine;
    QComboBox* m_kernel;
    QProgressBar* m_busy;
    QStackedWidget* m_forms;
    Banner* m_problem;
    QPushButton* m_add = nullptr;
};

} // namespace gpuci::views
