#pragma once

#include "core/plan/payload.h"
#include "core/plan/plan.h"

namespace gpuci {

/// One version of a project, ready to run: the candidate, or a baseline.
struct ProjectSnapshot {
    ProjectSnapshot(const Project& chosen, Payload files)
        : project(chosen)
        , payload(std::move(files))
    {
    }
    ProjectSnapshot(const Project& chosen, const SourceTree& tree)
        : ProjectSnapshot(chosen, Payload(chosen, tree))
    {
    }
    Q_DISABLE_COPY_MOVE(ProjectSnapshot)
    ~ProjectSnapshot() = default;

    const Project project;
    const Payload payload;
    const Plan plan{project};
};

} // namespace gpuci
