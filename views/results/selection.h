#pragma once

#include "core/summary/summary.h"
#include "views/plots/swatch.h"

#include <QObject>

namespace gpuci::views {

/// The run that all views show, and what is chosen in it.
class ResultSelection : public QObject {
    Q_OBJECT

public:
    static constexpr size_t mostOverlaid = 16;

    /// Entries point into the summary, so whoever keeps one must drop it on changed(true).
    const Summary* summary() const { return m_summary.get(); }
    /// Keeps the user's choice as far as the new run has it. Failing that, the worst measured result is chosen.
    void setSummary(std::shared_ptr<const Summary> summary);

    /// Its row is null only if there are no rows.
    const Entry& current() const { return m_current; }
    /// Those that are selected together with the current one.
    const std::vector<Entry>& others() const { return m_others; }
    /// What to draw together: all that is selected, or else the current case on every GPU or just its own. All share a unit.
    std::vector<Entry> overlaid(bool allGpus) const;

    void choose(const Entry& current, std::vector<Entry> others = {});
    /// In the same metric, if the row has it.
    void choose(const Row& row);
    /// Takes a chart's target: a row's key, perhaps followed by a null and a metric's name.
    void chooseTarget(const QString& target);

    /// Whether a profile is on its way.
    bool profiling() const { return m_profiling; }
    void setProfiling(bool profiling);

    GpuStyles styles;

Q_SIGNALS:
    void changed(bool newSummary);

private:
    /// Outlasts a summary.
    struct Wish {
        QString key;
        QString metric;
    };

    Entry find(const Wish& wish) const;

    std::shared_ptr<const Summary> m_summary;
    Entry m_current;
    std::vector<Entry> m_others;
    std::vector<Wish> m_wishes; ///< The current one first.
    bool m_profiling = false;
};

} // namespace gpuci::views
