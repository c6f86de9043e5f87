#pragma once

#include "core/store/examples.h"
#include "views/projects/signature_reader.h"
#include "views/results/lead.h"
#include "views/running/runner.h"
#include "views/theme/theme.h"

#include <QMainWindow>

class QLabel;
class QPushButton;

namespace gpuci::views {

class BaselineBox;
class EditorDock;
class ExportMenu;
class StoredResults;
class MachinesDock;
class Notices;
class ProgressDock;
class ProjectsDock;
class ResultsPane;
class RunStatus;
class RunsDock;

/// Holds the docks around the results, and passes what happens in one on to the others.
/// Its menus are in menus.cpp, its layout in layout.cpp, its changes to a project in project_control.cpp, its part in a
/// run in run_control.cpp, and in tuning and bisecting in search_control.cpp.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `recording` is a result to offer beside the examples, if that file exists.
    explicit MainWindow(QString recording = recordedExamples);

    /// Opens `path`. Unless that is a project, the last project opens first, or at first the examples.
    void start(const QString& path = {});
    /// A folder, a project file, a result, a kernel to add, or any other text to edit.
    void open(const QString& path);

protected:
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void connectParts();

    void arrangeDocks();
    void restoreLayout();
    void saveLayout() const;
    void fitEditor();
    void focusPane(QWidget* pane);
    void focusNextPane(int step);
    void escape();

    void openProject(const QString& file);
    void openExamples();
    void showProject(const QString& problem);
    void suggestTicks();
    void createProject(const QString& folder);
    void addKernel(const QString& source);
    /// Hands `action` the benchmark at this place in the project, once the project file is saved and read.
    void withBenchmark(int position, const std::function<void(const Node&)>& action);
    void connectProject();
    Compilers compilers();
    void edit(const Location& where);
    void follow(const Lead& lead);
    void showHeat();
    void fail(const QString& message);
    /// Shows the message of an InputError after `lead`.
    void attempt(const QString& lead, const std::function<void()>& action);

    void createRunActions();
    void createSearchActions();
    void createFileMenu();
    void createEditMenu();
    void createViewMenu();
    void createHelpMenu();
    void createStatusBar();
    void showCommands();
    void createMenus();
    void createToolBar();
    void enableActions();

    void connectRunner();
    void run(Runner::Scope scope);
    void profile();
    /// `aim` makes the order one that tunes or bisects.
    void search(const std::function<void(RunOrder&)>& aim);
    void bisectShift(const ShiftToBisect& shift);
    /// If not, `retry` is called once they are saved, and the project file has been read.
    bool filesAreCurrent(bool save, const std::function<void()>& retry);
    RunOrder orderFor(const Selection& selection) const;
    /// Gives the order its command, and readies the docks for it.
    void announce(RunOrder& order);
    void stop();
    void renewWatch();
    void showRunning(bool running);
    void showFinished(const std::shared_ptr<const Run>& finished);
    void showAnswer(const std::shared_ptr<const Run>& finished);
    void showProfiled(const Run& profiled, const ProfiledRun& toShow);
    /// Errors on their lines, and what machines cost.
    void showTrouble(const Run& ended);
    void showRents(const std::vector<Rent>& rents);
    void showState();

    QString m_recording;
    std::shared_ptr<Questions> m_questions;
    Notices* m_notices;
    ResultsPane* m_results;
    ProjectsDock* m_projects;
    MachinesDock* m_machines;
    ProgressDock* m_progress;
    RunsDock* m_runs;
    EditorDock* m_editor;
    BaselineBox* m_baseline;
    ExportMenu* m_export;
    StoredResults* m_stored;
    Runner* m_runner;
    RunStatus* m_status;
    QLabel* m_state;
    QPushButton* m_backButton = nullptr;
    QPushButton* m_runButton = nullptr;
    QPushButton* m_recordingButton = nullptr;
    QAction* m_run = nullptr;
    QAction* m_stop = nullptr;
    QAction* m_watch = nullptr;
    QAction* m_profile = nullptr;
    QAction* m_tune = nullptr;
    QAction* m_bisect = nullptr;
    QAction* m_settings = nullptr;
    QAction* m_saveBaseline = nullptr;
    Background m_drafting;
    QString m_projectNotice; ///< What the banner said of the project file, to take it down once that is mended.
    std::function<void()> m_postponed; ///< A run that waits for the project file to be read.
    std::shared_ptr<const Run> m_profiled; ///< The run that a profile is on its way for. Meanwhile the pane keeps it.
    bool m_profiling = false;
    bool m_stopping = false;
    bool m_closing = false;
};

} // namespace gpuci::views
