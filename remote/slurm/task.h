#pragma once

#include "remote/slurm/queue.h"

#include <QDeadlineTimer>

namespace gpuci::remote {

/// One Slurm job, or one task of an array, as its stream and its spool see it. The cluster's lock guards it.
struct SlurmTask {
    int batch = 0;
    std::optional<int> arrayIndex;
    QString jobId; ///< Empty until sbatch has answered.

    // The stream writes these.
    QByteArray outgoing;
    bool hungUp = false;
    bool forgotten = false; ///< Nobody waits to learn how it ends.

    // The spool writes these.
    QByteArray incoming;
    QString activity = "submitting a Slurm job";
    std::exception_ptr end; ///< Why nothing more will come.

    // The spool's own. Pieces are counted from 1, and a piece keeps its number however often it is sent.
    QByteArray undelivered;
    int nextInput = 1;
    int nextOutput = 1;
    int oldestOutput = 1; ///< The first that may still be on the disk.
    bool closed = false; ///< Its folder says that we have hung up.
    bool gone = false; ///< It needs no cancelling.
    bool asked = false; ///< The query that is under way covers it.
    std::optional<QDeadlineTimer> verdictDue; ///< Set once its command has ended.
    QString log;

    QString folder() const { return QString("%1.%2").arg(batch).arg(arrayIndex.value_or(0)); }
    bool started() const { return nextOutput > 1; }

    /// Takes in what squeue said of it.
    void learn(const QueueEntry& entry);
    void fail(const std::exception_ptr& error);
};

} // namespace gpuci::remote
