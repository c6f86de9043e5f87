#pragma once

#include "core/digest/row.h"
#include "core/result/outcome.h"

#include <QHash>

namespace gpuci {

/// A run made ready to show: ranked, sorted and indexed, so that looking at it costs little. It never changes.
class Digest {
public:
    /// A run that is not `finished` has no outcome yet, and no results of its own.
    Digest(std::shared_ptr<const Run> run, std::vector<Row> rows, bool finished);
    Q_DISABLE_COPY_MOVE(Digest)
    ~Digest() = default;

    const Run& run() const { return *m_run; }
    const std::optional<Outcome>& outcome() const { return m_outcome; }
    const std::vector<Row>& rows() const { return m_rows; }
    const std::vector<Gpu>& gpus() const { return m_gpus; }
    /// Failures, then regressions by size, then what could not be judged, then gains; the rest keep the run's order.
    const std::vector<Entry>& worstFirst() const { return m_entries; }
    /// The first row of each case, in the run's order.
    const std::vector<const Row*>& cases() const { return m_cases; }

    const Row* find(const QString& key) const { return m_byKey.value(key); }
    /// The rows of one case, in the order of gpus().
    std::vector<const Row*> sameCase(const Row& row) const { return m_byCase.value(row.caseId); }
    /// Every row of its benchmark, with the same metric where the row has it.
    std::vector<Entry> sameBenchmark(const Entry& entry) const;

private:
    void index();
    void sortEntries();

    std::shared_ptr<const Run> m_run;
    std::optional<Outcome> m_outcome;
    std::vector<Row> m_rows;
    std::vector<Gpu> m_gpus;
    std::vector<Entry> m_entries;
    std::vector<const Row*> m_cases;
    QHash<QString, const Row*> m_byKey;
    QHash<QString, std::vector<const Row*>> m_byCase;
};

/// The GPUs that the results name, in their order.
std::vector<Gpu> gpusOf(const std::vector<CaseResult>& results);

} // namespace gpuci
