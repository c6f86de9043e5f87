#pragma once

#include "core/plan/cases.h"
#include "core/result/result.h"

#include <QHash>

namespace gpuci {

/// The cases of one part of a run: a shard, or a task of a job array. Cases are dealt out in turn,
/// in groups that must stay together: the variants of one problem, on both sides of a comparison.
/// The deal follows from the candidate's project alone, so every machine arrives at the same one.
class Portion {
public:
    /// Without a shard, it is the whole run.
    Portion(const Project& candidate, const std::optional<Shard>& shard);

    /// One of the parts that this portion can be divided into in turn.
    Portion part(const Shard& shard) const;
    /// The most parts that would each get something.
    size_t groups() const;

    /// These take the baseline's cases and rows too.
    bool holds(const PlannedCase& planned) const;
    bool holds(const CaseResult& row) const;

    /// For Shard::plan.
    QString plan() const;

private:
    QString groupOf(const QString& benchmark, Parameters params) const;
    bool holds(const QString& group) const;

    QHash<QString, QStringList> m_dividing; ///< For each benchmark, the parameters that tell its groups apart.
    QHash<QString, size_t> m_positions;
    size_t m_first = 0;
    size_t m_stride = 1;
};

} // namespace gpuci
