#include "remote/slurm/task.h"

#include "remote/text.h"

namespace gpuci::remote {

void SlurmTask::learn(const QueueEntry& entry)
{
    gone = gone || entry.isOver();
    const QString logged = log.isEmpty() ? log : " Its log ends: " + log;
    if (const auto failure = failureOf(jobId, entry, log)) {
        fail(std::make_exception_ptr(*failure));
    } else if (entry.isOver() && !started()) {
        fail(std::make_exception_ptr(JobEnded(JobEnded::Cause::Other,
            text("Slurm job {} ended as {} without reaching its work folder. Set GPUCI_WORK_DIR in the target's env to a folder that the "
                 "login and compute nodes share.{}",
                jobId, entry.describe(), logged))));
    } else if (entry.isOver()) {
        fail(std::make_exception_ptr(Error(Step::Link, text("Slurm job {} ended early, as {}.{}", jobId, entry.describe(), logged))));
    } else if (!started() && entry.state != "RUNNING") {
        activity = text("Slurm job {} is {}", jobId, entry.describe());
    }
}

void SlurmTask::fail(const std::exception_ptr& error)
{
    if (!end)
        end = error;
    hungUp = true;
}

} // namespace gpuci::remote
