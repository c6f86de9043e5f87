#pragma once

#include "core/compare/judge.h"
#include "core/executor/case_run.h"
#include "core/plan/case_subset.h"

namespace gpuci {

/// What a run is compared with.
struct Baseline : BaselineRecord {
    /// If there are any, they are rebuilt and measured in turn with the candidate. A saved baseline may hold several.
    std::vector<std::shared_ptr<const ProjectSnapshot>> snapshots = {};
};

/// The baseline's cases on a device: its own, and those that only the candidate has, run on the baseline's sources.
/// One that the candidate lacks has ended already.
CaseRuns baselineCases(const Baseline& baseline, const CaseRuns& candidates, const HostDevice& device, const CaseSubset& subset,
    const Settings& settings, const QString& target);

} // namespace gpuci
