#pragma once

#include "core/store/history.h"
#include "views/common/background.h"

#include <QDir>
#include <QDockWidget>

class QTreeWidget;

namespace gpuci::views {

/// The project's past runs, beside its baselines.
class RunsDock : public QDockWidget {
    Q_OBJECT

public:
    explicit RunsDock(QWidget* parent);

    void setProject(const QDir& folder);
    void refresh();

Q_SIGNALS:
    /// These take what findRun() does.
    void openRequested(const QString& name);
    void compareRequested(const QString& oldName, const QString& newName);
    void deleteRequested(const QString& baseline);
    void failed(const QString& message);

private:
    QWidget* createRuns();
    QWidget* createBaselines();
    void showRuns(const std::vector<RunSummary>& runs);
    /// The oldest first.
    QStringList selectedRuns() const;
    void enableActions();

    QDir m_folder;
    QTreeWidget* m_runs;
    QTreeWidget* m_baselines;
    QAction* m_openRun = nullptr;
    QAction* m_compareRuns = nullptr;
    QAction* m_openBaseline = nullptr;
    QAction* m_judgeRun = nullptr;
    QAction* m_deleteBaseline = nullptr;
    Background m_reading;
};

} // namespace gpuci::views
