#pragma once

#include "core/result/result.h"
#include "views/common/background.h"

#include <QDir>

class QWidget;

namespace gpuci::views {

class ResultsPane;

/// Brings stored runs into the results pane, and keeps what that shows as a baseline.
class StoredResults : public QObject {
    Q_OBJECT

public:
    StoredResults(ResultsPane* pane, QWidget* window);

    void setProject(const QDir& folder);
    /// While a run fills the pane, nothing else may.
    void setRunning(bool running);

    /// These take what findRun() does.
    void open(const QString& name);
    void compare(const QString& oldName, const QString& newName);
    /// The project's last run, if it has one.
    void openLatest();
    /// A run that was not measured here, and says so.
    void openRecorded(const QString& path);
    void chooseFilesToCompare();
    void chooseFilesToImport();

    void askToSaveBaseline(const QString& suggested);
    void askToDeleteBaseline(const QString& name);

Q_SIGNALS:
    void failed(const QString& message);
    void baselineSaved(const QString& name, size_t rows, const QStringList& leftOut);
    void baselineDeleted(const QString& name);

private:
    struct Shown {
        std::shared_ptr<const Run> run;
        QString origin;
        bool judged = false; ///< Just now, so its changes are what the user wants to see.
    };

    void load(const std::function<Shown()>& read);
    void saveBaseline(const QString& name, const std::shared_ptr<const Run>& run);

    ResultsPane* m_pane;
    QWidget* m_window;
    QDir m_folder;
    bool m_running = false;
    Background m_loading;
    Background m_storing;
};

} // namespace gpuci::views
