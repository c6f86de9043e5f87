#pragma once

#include "core/plan/project_snapshot.h"

#include <QHash>

namespace gpuci {

/// The cases of one part of a run: a shard, or a task of a job array. Cases are dealt out in turn,
/// in groups that must stay together: the variants of one problem, on both sides of a comparison.
/// The deal follows from the candidate's project alone, so every machine arrives at the same one.
class CaseSubset {
public:
    /// Without a shard, it is the whole run.
    CaseSubset(const ProjectSnapshot& candidate, const std::optional<Shard>& shard);

    /// One of the parts that this subset can be divided into in turn.
    CaseSubset part(const Shard& shard) const;
    /// The most parts that would each get something.
    size_t groups() const;

    /// These take the baseline's cases and rows too.
    bool holds(const PlannedCase& planned) const;
    bool holds(const CaseResult& row) const;

    /// For Shard::plan.
    QString fingerprint() const;

private:
    QString groupOf(const QString& benchmark, Parameters params) const;
    bool holds(const QString& group) const;

    QHash<QString, QStringList> m_dividing; ///< For each benchmark, the parameters that tell its groups apart.
    QHash<QString, size_t> m_positions;
    bool m_divisible = true; ///< Kernel names from bare files are made unique across files, so one job must see them all.
    size_t m_first = 0;
    size_t m_stride = 1;
};

} // namespace gpuci
