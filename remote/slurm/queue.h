#pragma once

#include "remote/error.h"

#include <QHash>
#include <optional>

namespace gpuci::remote {

/// Slurm ended a job, or will never start it. Such a job is not submitted again.
class JobEnded : public Error {
public:
    enum class Cause { Cancelled, Preempted, OutOfMemory, TimedOut, Other };

    JobEnded(Cause cause, const QString& message)
        : Error(Step::Scheduler, message)
        , m_cause(cause)
    {
    }

    Cause cause() const { return m_cause; }

private:
    Cause m_cause;
};

/// What squeue says of one job. The state is empty for a job that it does not list.
struct QueueEntry {
    QString state;
    QString reason;

    /// Whether the job has left its node, or the queue, for good.
    bool isOver() const;
    /// Such as "pending (Priority)".
    QString describe() const;
    bool operator==(const QueueEntry&) const = default;
};

/// Reads lines of "ID|STATE|REASON", and passes over all others.
QHash<QString, QueueEntry> parseQueue(const QString& listing);

/// The named failure that the state, or else the end of the job's log, shows. The log names it sooner:
/// squeue says only COMPLETING for as long as the node takes to clean up.
std::optional<JobEnded> failureOf(const QString& jobId, const QueueEntry& entry, const QString& log);

} // namespace gpuci::remote
