#pragma once

#include "core/compare/compare.h"
#include "core/plan/lineage.h"

namespace gpuci {

/// What is known of a baseline before it runs again, under the candidate's names.
struct BaselineRecord {
    QString name;
    std::optional<std::vector<CaseResult>> stored = {}; ///< Absent for a git commit.
    Lineage lineage = {};
    std::vector<TargetFingerprint> targets = {};
    bool allowsSkipped = true;
    std::vector<StoredFile> files = {};
    QString definition = {};
};

/// Gives the run its comparison: the verdicts, and an account of every row that only one side has.
/// `rows` are the baseline's to judge by, stored or measured just now.
void judge(Run& run, const BaselineRecord& baseline, std::vector<CaseResult> rows, const Judging& judging);

} // namespace gpuci
