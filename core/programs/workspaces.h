#pragma once

#include "core/engine/kept_log.h"
#include "core/engine/round.h"
#include "core/plan/matrix_use.h"
#include "core/programs/scripts.h"

#include <map>

namespace gpuci {

/// A folder on the host with a program's files, its data and what its build made.
struct Workspace {
    QString folder;
    Status status = Status::Pass;
    QString problem = {};
    KeptLog log = {}; ///< Of a build that failed.
    std::optional<double> buildSeconds = {};
};

/// The workspaces of one job. Cases share one if their files, data and build commands are equal,
/// whichever benchmark or side they belong to. None outlives the job: a build may depend on anything
/// on the host, so only a fresh one is known to be current.
class Workspaces {
public:
    explicit Workspaces(Bench& bench);

    /// Builds it if it is new. That waits for other jobs' measurements, so no lease may be held.
    const Workspace& prepare(Trial& trial);
    const Workspace& of(const Trial& trial) const { return *m_ofTrial.at(&trial); }
    /// The line that makes the folders which hold nothing. They are not worth a task of their own.
    QString takeEmptyFolders();

    /// Runs each distinct clean-up of the cases that got a workspace, once. Gives the trials that it added a warning to.
    std::vector<Trial*> cleanUp();

private:
    struct StepResult {
        QString status;
        QString problem;
        KeptLog log;
        double seconds = 0;
    };

    void make(Workspace& workspace, const Trial& trial, const QString& commands);
    Parameters valuesForBuild(const Trial& trial);
    StepResult perform(Task task, double seconds);

    Bench& m_bench;
    std::map<QString, Workspace> m_workspaces;
    std::map<const Trial*, const Workspace*> m_ofTrial;
    std::vector<Trial*> m_toClean;
    QStringList m_emptyFolders;
    std::map<const Variant*, MatrixUse> m_uses;
};

/// What the case sends, or null.
const Sources* sourcesOf(const Trial& trial);

} // namespace gpuci
