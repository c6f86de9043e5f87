#pragma once

#include "core/summary/trends.h"
#include "views/common/background.h"
#include "views/results/view.h"

class QPushButton;

namespace gpuci::views {

class Table;

/// The selected case over the project's runs, and the list of those runs.
class HistoryView : public View {
    Q_OBJECT

public:
    explicit HistoryView(ResultSelection& selection);

    /// Reads the history again, for this project folder, when it is next shown.
    void reload(const QString& project);

Q_SIGNALS:
    void openRequested(const QString& id);
    void compareRequested(const QString& oldId, const QString& newId);

protected:
    void refresh(bool rebuild) override;
    bool worksWithoutRows() const override { return true; }

private:
    struct Answer {
        std::optional<std::vector<RunSummary>> runs;
        std::vector<Trend> trends;
        QString error;
    };

    void ask(const Row* row);
    void take(const Answer& answer);
    void fillRuns();
    Chart chart() const;
    void click(const QString& id, Qt::KeyboardModifiers modifiers);
    /// Oldest first.
    QStringList markedRuns() const;

    QCheckBox* m_allGpus;
    QPushButton* m_open;
    QPushButton* m_compare;
    Table* m_table;

    QString m_project;
    std::optional<QString> m_asked; ///< The case whose trends are here, or on their way.

    bool m_runsStale = true;
    std::vector<RunSummary> m_runs; ///< Newest first.
    std::vector<Trend> m_trends;
    QString m_error;
    Background m_worker;
};

} // namespace gpuci::views
