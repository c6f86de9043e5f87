#pragma once

#include "core/programs/output/inspection.h"
#include "core/programs/workspaces.h"

namespace gpuci {

/// Builds and runs the programs of one device. It gives no fingerprint, since a command can depend on anything on the host.
class ProgramExecutor : public Executor {
public:
    explicit ProgramExecutor(DeviceContext& context);

    /// A program is built only when its turn comes.
    void prepare(CaseRuns& runs) override;
    void start(std::span<CaseRun* const> runs) override;
    Batching batching() const override { return {m_casesInBatch}; }
    /// Leaves out the processes whose case has ended or wants no more.
    void run(std::span<const Process> processes, const Changed& changed) override;
    void finish() override;

private:
    /// The process that is running.
    struct Current {
        CaseRun* run = nullptr;
        std::unique_ptr<Inspection> inspection;
        QElapsedTimer clock = {};
    };

    void build(std::vector<CaseRun*> runs, const Changed& changed);
    size_t runTask(const std::vector<CaseRun*>& runs, size_t first, const Changed& changed);
    ProgramRun orderFor(const CaseRun& run) const;
    Current begin(CaseRun& run);
    void conclude(const Current& current, const StepExit& exit, double wallSeconds, int foreignProcesses);
    void afterFailure(CaseRun& run, const KeptLog& log);
    void trace(CaseRun& run);
    bool mustPauseAfter(const CaseRun& run) const;

    DeviceContext& m_context;
    Workspaces m_workspaces;
    std::map<const CaseRun*, int> m_numbers;
    size_t m_casesInBatch = 1;
};

} // namespace gpuci
