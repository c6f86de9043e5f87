#pragma once

#include "core/programs/inspection.h"
#include "core/programs/workspaces.h"

namespace gpuci {

/// Builds and runs the program benchmarks of one device.
class ProgramRunner {
public:
    /// Told of a trial after each of its processes, and when it ends without one.
    using Changed = std::function<void(const Trial&)>;

    ProgramRunner(Bench& bench, const Request& request);

    /// Describes a case and its counterpart, and ends those that cannot or need not run.
    void enlist(Trial& candidate, Trial* baseline) const;

    /// Builds what is missing and then, under the device's lease, runs one process for each entry.
    /// It leaves out those whose trial has ended or wants no more.
    void run(const std::vector<Trial*>& runs, const Changed& changed);

    /// Gives the candidate's trials whose rows have gained a warning.
    std::vector<Trial*> cleanUp();

private:
    /// The process that is running.
    struct Current {
        Trial* trial = nullptr;
        std::unique_ptr<Inspection> inspection;
        QElapsedTimer clock = {};
        double wallSeconds = 0;
    };

    void build(const std::vector<Trial*>& runs, const Changed& changed);
    size_t runTask(const std::vector<Trial*>& runs, size_t first, const Changed& changed);
    Task taskFor(const std::vector<Trial*>& runs, size_t first, size_t end);
    void begin(Trial& trial);
    void conclude(const QString& status);
    void afterFailure(Trial& trial, const KeptLog& log);
    bool isCandidate(const Trial& trial) const { return trial.side == m_request.candidate.get(); }
    bool mustPauseAfter(const Trial& trial) const;

    Bench& m_bench;
    const Request& m_request;
    Workspaces m_workspaces;
    bool m_leased = false;
    int m_foreign = 0;
    Current m_current;
};

} // namespace gpuci
