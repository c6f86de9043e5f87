#pragma once

#include "remote/job.h"
#include "remote/slurm/spool.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace gpuci::remote {

/// One connection to a login node, which carries the streams of all our jobs there and asks the
/// scheduler about all of them at once. When it drops, it is made again. Any thread may use this.
class Cluster {
public:
    class JobStream;

    /// Connects when the first job is submitted. `patience` is how long the link may be down.
    Cluster(std::unique_ptr<Host> login, const std::vector<Variable>& variables, std::chrono::seconds patience);
    Q_DISABLE_COPY_MOVE(Cluster)
    /// Cancels the jobs that are left.
    ~Cluster();

    /// Those of a target's variables that the login node sees: Slurm's and our own.
    static std::vector<Variable> loginVariables(const std::vector<Variable>& variables);

    /// Submits one job, or an array of `count`, and returns their streams at once. A stream's first line
    /// names its node, and comes when the job starts. The first line sent to it is the command to run.
    /// The streams must not outlive the cluster.
    std::vector<std::unique_ptr<JobStream>> submit(const Allocation& allocation, int count);

private:
    void serve(const std::stop_token& abort);
    void stayAttached(const std::stop_token& abort);
    void converse(const std::stop_token& abort);
    void run(Job& job, LoginTask (Spool::*write)());

    std::unique_ptr<Host> m_login;
    Environment m_environment;
    std::chrono::seconds m_patience;
    QElapsedTimer m_sinceContact;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::unique_ptr<Spool> m_spool;
    bool m_leaving = false;
    bool m_left = false;
    std::jthread m_thread; ///< Last, so that it is joined first.
};

class Cluster::JobStream : public Stream {
public:
    JobStream(Cluster& cluster, std::shared_ptr<SlurmTask> task);
    ~JobStream() override;

    /// From now on exchange() reports when the job's place in the queue, or the link, changes.
    void attend(Notice progress, std::stop_token stop);
    QString jobId() const;

    void send(const QByteArray& bytes) override;
    qsizetype unsent() const override;
    QByteArray exchange(std::chrono::milliseconds patience) override;
    std::chrono::seconds longestPause() const override { return m_cluster.m_patience; }
    void explainFailure() override;

private:
    Cluster& m_cluster;
    std::shared_ptr<SlurmTask> m_task;
    Notice m_progress;
    std::stop_token m_stop;
    QString m_activity;
};

} // namespace gpuci::remote
