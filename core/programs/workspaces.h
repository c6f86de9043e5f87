#pragma once

#include "core/executor/executor.h"
#include "core/programs/program_case.h"
#include "core/programs/settings/matrix_use.h"

namespace gpuci {

/// A folder on the host with a program's files, its data and what its build made.
struct Workspace {
    QString folder;
    Status status = Status::Pass;
    QString problem = {};
    KeptLog log = {}; ///< Of a build that failed.
    std::optional<double> buildSeconds = {};
};

/// The workspaces of one device. Cases share one if their files, data and build commands are equal,
/// whichever benchmark or side they belong to. None outlives the request: a build may depend on anything
/// on the host, so only a fresh one is known to be current.
class Workspaces {
public:
    explicit Workspaces(const DeviceContext& context)
        : m_context(context)
    {
    }

    /// Builds it if it is new. That waits for other jobs' measurements, so no lease may be held.
    const Workspace& prepare(CaseRun& run);
    const Workspace& of(const CaseRun& run) const { return *m_ofRun.at(&run); }

    /// Runs each distinct clean-up of the cases that got a workspace, once. Gives the cases that it added a warning to.
    std::vector<CaseRun*> cleanUp();

private:
    Workspace make(const CaseRun& run, const FolderContent& content, const std::optional<Command>& build) const;

    const DeviceContext& m_context;
    std::map<QStringList, Workspace> m_workspaces;
    std::map<const CaseRun*, const Workspace*> m_ofRun;
    std::vector<CaseRun*> m_toClean;
    std::map<const Variant*, MatrixUse> m_uses;
};

} // namespace gpuci
