#pragma once

#include <QStringList>
#include <chrono>

namespace gpuci::remote {

/// What to ask of Slurm. An empty field leaves the cluster's default.
struct Allocation {
    QString partition;
    QString account;
    QString gres;
    QString constraint;
    QString time;
    QStringList arguments; ///< More words for `sbatch`.
    int maxJobs = 8; ///< The most tasks that a large matrix is spread over.
    /// How long the login node may be out of reach. After that the jobs count as abandoned, and end.
    std::chrono::seconds reconnect{120};

    bool operator==(const Allocation&) const = default;
};

} // namespace gpuci::remote
