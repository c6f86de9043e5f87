#pragma once

#include "remote/file_bundle.h"
#include "remote/slurm/allocation.h"
#include "remote/slurm/task.h"

#include <QElapsedTimer>
#include <map>
#include <memory>

namespace gpuci::remote {

/// A task for the supervisor on the login node.
struct LoginTask {
    QString script;
    std::vector<File> files;
};

/// Our jobs on one cluster, and the folder through which they talk. It writes errands for the login
/// node (scripts/slurm_login.sh) and reads their answers. What a login task did counts only once that is
/// confirmed, so after a dropped link the next one simply carries on.
class Spool {
public:
    /// Jobs end by themselves when no task has come for `patience`.
    explicit Spool(std::chrono::seconds patience);

    /// One job, or an array of `count`.
    std::vector<std::shared_ptr<SlurmTask>> add(const Allocation& allocation, int count);
    bool isEmpty() const { return m_tasks.empty(); }
    /// Whether anything of ours is on the cluster.
    bool isOpen() const { return m_open; }
    /// Whether the next task has something to say.
    bool isUrgent() const;

    /// The first task of each connection.
    LoginTask attach();
    /// Carries input, submissions and cancellations there, and waits up to a second for news.
    LoginTask exchange();
    /// Ends what is left, and removes the folder.
    LoginTask leave();

    void onMessage(const QString& key, const QString& value);
    void onMessage(const QByteArray& piece) { m_file += piece; }
    /// Called when a login task is done.
    void settle();

    void announce(const QString& activity);
    void fail(const std::exception_ptr& error);

private:
    struct Batch {
        QStringList options;
        bool sent = false;
    };

    QString prelude() const;
    QString submissions();
    QString closings();
    QString query();
    QString watch() const;
    void hearSubmitted(int batch, const QString& jobId, const QString& errors);
    void hearListing(bool answered);

    std::chrono::seconds m_patience;
    QString m_name;
    bool m_open = false;
    int m_batchCount = 0;
    std::map<int, Batch> m_batches; ///< Those that sbatch has yet to answer.
    std::map<QString, std::shared_ptr<SlurmTask>> m_tasks; ///< By folder.

    // Of the task that is under way:
    std::vector<std::function<void()>> m_whenDone;
    QByteArray m_file;

    bool m_asking = false;
    QElapsedTimer m_sinceQuery;
    std::chrono::milliseconds m_queryInterval;
    QHash<QString, QueueEntry> m_queue;
};

} // namespace gpuci::remote
