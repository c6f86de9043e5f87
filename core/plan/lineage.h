#pragma once

#include "core/plan/source_tree.h"
#include "core/project/project.h"
#include "core/result/result.h"
#include <set>

namespace gpuci {

/// A benchmark's Benchmark::rowName(), and its variant's name.
using VariantName = std::pair<QString, QString>;

/// Removes the other variants, and the benchmarks that have none left.
void keepVariants(Project& project, const std::function<bool(const VariantName&)>& keep);

/// What one of the candidate's variants was in the baseline.
struct Ancestor {
    VariantName name;
    bool guessed = false; ///< It has another name, and only a likeness pairs the two.
    bool redefined = false; ///< So it may give other rows on purpose.
    QStringList axes; ///< The matrix's names, on either side.
    std::map<QString, QString> metrics; ///< The present names of those that were renamed.
    QStringList loosened; ///< Each way in which it now passes more easily.
    QString problem; ///< Why the two cannot be compared, with the fix.
    QStringList shared; ///< Files that both sides take from the same place.
};

/// A project with all its benchmarks, and its files.
struct Version {
    const Project& project;
    const SourceTree& tree;
};

/// Which of the baseline's variants became which of the candidate's.
class Lineage {
public:
    Lineage() = default;
    /// Pairs them by name, and those that are left by what they do, where that is unambiguous.
    Lineage(const Version& baseline, const Version& candidate);

    /// For a row under the candidate's names. Null if the baseline has no such variant.
    const Ancestor* of(const CaseResult& row) const;

    // These give the baseline the candidate's names.
    void rename(Project& baseline) const;
    void rename(CaseResult& baselineRow) const;

    std::map<VariantName, Ancestor> ancestors; ///< By the candidate's names.
    /// For a variant without an ancestor, the baseline's that do like work, and so may have handed it some of their cases.
    std::map<VariantName, std::set<VariantName>> relatives;

private:
    std::map<VariantName, VariantName> m_descendants;
};

} // namespace gpuci
