#pragma once

#include "core/host/harness_messages.h"
#include "core/host/program_messages.h"
#include "core/host/survey.h"
#include "remote/job.h"
#include "remote/ssh/prompter.h"

namespace gpuci {

/// All that we ask of a host. Only this folder writes shell for it, or reads its messages. The calls block, take and release
/// the leases that they need, and throw remote::Error or remote::Cancelled.
class HostApi {
public:
    HostApi(remote::Host& host, const remote::Environment& environment, const std::stop_token& stop, remote::Notice progress);

    /// Finds each back end's compiler and devices, and builds its harness if the host lacks it. It must come before other work.
    Survey survey(const SurveyScope& scope);
    /// Later surveys give them back, until the harness or the device changes.
    void keepCeilings(const HostDevice& device, const Ceilings& ceilings);
    /// What the target's `setup` left in the environment, as lines of NAME=VALUE.
    QString variables();

    /// Asks whether the host has these files already. The answer comes with the next call that waits.
    void offer(const remote::FileBundle& bundle) { m_job.offer(bundle); }
    void deliver(const remote::FileBundle& bundle) { m_job.deliver(bundle); }
    /// Waits for all that was asked.
    void sync() { await(); }
    /// Clears away what a request left, for the next.
    void startOver();
    /// While idle, call it every second.
    void keepAlive() { m_job.keepAlive(); }
    /// Whether the kernel killed a process for want of memory during the last call.
    bool ranOutOfMemory() const { return m_job.ranOutOfMemory(); }
    /// The host knows a case by such a number.
    int newCaseNumber() { return m_cases++; }

    /// Builds units of one toolchain at once. Unless it `waits`, it takes only the leases that are free.
    std::vector<Built> build(const std::vector<Unit>& units, double seconds, bool waits);
    /// Has this many processes open the device while the compiler works. The next runHarness() uses them.
    void standBy(const HostDevice& device, size_t processes);
    /// Has the job's interpreter import these meanwhile. Each Python process is forked from it.
    void preloadPython(const HostDevice& device, const QStringList& modules);
    /// A process for each schedule, in order, of which `together` may have the device open. Then it keeps the lease for `restSeconds`.
    void runHarness(const HostDevice& device, const std::vector<harness::Schedule>& schedules, size_t together,
        const HarnessListener& listener, int restSeconds = 0);
    void runTimedBlocks(const HostDevice& device, const std::vector<TimedBlocksRun>& runs, const std::function<void(int id)>& started,
        const std::function<void(const TimedBlocksReply&)>& ended);
    ToolReply runTool(const HostDevice& device, const ToolRun& run);
    /// Nsight Compute's table of lines and instructions, for one launch of the last profile.
    QString sourcePage(const HostDevice& device, size_t launch);

    /// It is made along with the next step.
    QString makeEmptyFolder();
    /// A build waits for other jobs' measurements, so no lease may be held.
    StepReply makeFolder(const HostDevice& device, const FolderContent& content, const std::optional<Command>& build);
    StepReply runStep(const HostDevice& device, const Command& command, const QString& folder);
    /// Returns after about a second, whether or not all have started. Unless these are the `last`, it keeps the lease.
    void runPrograms(const HostDevice& device, const std::vector<ProgramRun>& runs, bool last, const ProgramListener& listener);
    /// Runs it once more, untimed, with CUPTI in each of its processes.
    Timeline traceProgram(const HostDevice& device, const ProgramRun& run);
    void releaseLeases();
    /// Sends the files that the globs name. Gives those that were too large.
    QStringList fetch(const QString& folder, const QStringList& globs, const OnPiece& onPiece);

private:
    static constexpr auto waitingForDevice = "waiting for the device, held by ";
    static constexpr auto waitingToBuild = "waiting to build, behind ";

    static QString harnessSetup(const HostDevice& device);
    /// With `quiet` it also waits for the host's compilers.
    static QString leasing(const HostDevice& device, bool quiet);
    void queue(const QString& script, std::vector<remote::File> files = {});
    /// The host may be silent for `seconds`, if they are given.
    void await(remote::Listener listener = {}, std::optional<double> seconds = {}, const char* waiting = waitingForDevice);
    QString programSetup(const HostDevice& device);
    StepReply step(const HostDevice& device, const QString& script, const std::optional<Command>& command, const QString& folder);

    remote::Job m_job;
    remote::Notice m_progress;
    int m_cases = 0;
    int m_folders = 0;
    QStringList m_emptyFolders;
    bool m_leased = false; ///< Between two calls of runPrograms().
};

} // namespace gpuci
