#pragma once

#include "tests/support/sandbox.h"

#include <list>

namespace gpuci::testing {

/// A real Slurm on loopback, with its own munge key: one node, "n1", with 16 CPUs, the feature "fast" and two
/// stand-in GPUs. Its partitions are "gpu" (the default), "urgent" (whose jobs pre-empt those of "low"), "low",
/// "short" (one minute at most) and "closed" (whose jobs wait until it is set to UP).
class Slurm {
public:
    /// Why it cannot run here, or "".
    static QString unavailable();

    Slurm();
    Q_DISABLE_COPY_MOVE(Slurm)
    ~Slurm();

    /// For SLURM_CONF: in a Sandbox's environment for a local target, or in the `env` of an SSH target.
    QString config() const { return m_folder.filePath("slurm.conf"); }
    /// Runs one of Slurm's commands, and returns what it printed.
    QString run(const QString& program, const QStringList& arguments) const;
    /// The ids of the jobs that squeue lists with these options; by default, those that wait or run.
    QStringList jobs(const QStringList& options = {}) const;
    QString stateOf(const QString& job) const;
    /// How often the controller has been asked about jobs, by its own count.
    int queries() const;

private:
    void startDaemon(const QString& program, const QStringList& arguments);

    QTemporaryDir m_folder;
    QProcessEnvironment m_environment;
    std::list<QProcess> m_daemons;
};

} // namespace gpuci::testing
