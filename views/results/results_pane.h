#pragma once

#include "core/result/result.h"
#include "views/results/lead.h"

#include <QWidget>

namespace gpuci::views {

class EmptyState;

/// The views of one run, which share a selection. No call blocks: figures are worked out on another thread, and shown() follows.
class ResultsPane : public QWidget {
    Q_OBJECT

public:
    enum class Tab { Summary, Overview, Distribution, Samples, Regressions, Sweep, History, Roofline, Profile, Difference };

    explicit ResultsPane(QWidget* parent = nullptr);
    ~ResultsPane() override;

    /// Shows a whole run, or nothing for null, and reads the history again. Selected cases stay selected if it has them.
    /// `origin` stands beside the headline: a file's name, say, or that the run is a recorded one.
    void showRun(std::shared_ptr<const Run> run, const QString& origin = {});
    /// The run that shows, with more in it. Its origin stays.
    void amendRun(std::shared_ptr<const Run> run);
    /// Starts a run whose rows are still to come. What shows stays until the first of them, and so does any run that is
    /// opened meanwhile.
    void beginRun(const Run& header);
    /// What the run that was begun has found, if it tunes or bisects.
    void showSearch(const Run& soFar);
    /// Whether the user has opened another run since.
    bool leftRun() const;
    void returnToRun();
    /// Its rows stay until showRun().
    void endRun();
    /// Replaces the row of the same case and device, if there is one.
    void addRow(CaseResult row);
    /// A first figure, which is marked as provisional until addRow() replaces it.
    void addGlimpse(CaseResult row);
    /// What showRun() or amendRun() was last given; null while the rows of a run show as they come.
    std::shared_ptr<const Run> run() const;
    /// Null if there are no rows.
    std::shared_ptr<const CaseResult> selected() const;

    /// Gives the views that need a profile a button for this action.
    void offerProfiling(QAction* profile);
    /// Whether one is on its way.
    void setProfiling(bool profiling);

    /// The project whose history is shown, by its folder's absolute path.
    void setProject(const QString& folder);

    /// Selects the worst result of the run that was last given, once that shows.
    void selectWorst();
    /// As Run::referenceGpu takes it, or "" if the user has chosen none.
    QString referenceGpu() const;

    void takeFocus();
    void focusFilter();
    void showTab(Tab tab);
    Tab currentTab() const;

    /// Stands in for the views while there is no run. Its owner may reword it and add buttons.
    EmptyState* emptyState() const;
    /// Reset Zoom, Copy Plot and Save Plot, for a menu. They have shortcuts, and are enabled while a plot shows.
    QList<QAction*> plotActions() const;
    /// Saves the plot that shows as PNG, SVG or PDF, by the path's ending. Throws InputError if it cannot.
    void savePlot(const QString& path) const;

    /// The tab, the splitters, the selection and each GPU's colour.
    QByteArray saveState() const;
    void restoreState(const QByteArray& state);

Q_SIGNALS:
    /// The views have caught up with showRun() or addRow().
    void shown();
    void selectionChanged();
    /// These take ids of runs in the history.
    void openRunRequested(const QString& id);
    void compareRunsRequested(const QStringList& ids);
    void bisectRequested(const gpuci::views::ShiftToBisect& shift);
    void leadFollowed(const gpuci::views::Lead& lead);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace gpuci::views
