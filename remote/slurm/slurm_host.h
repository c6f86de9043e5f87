#pragma once

#include "remote/slurm/cluster.h"

namespace gpuci::remote {

/// The allocations of one target. Any thread may take one.
class Allocations {
public:
    Allocations(std::shared_ptr<Cluster> cluster, Allocation allocation);

    const std::shared_ptr<Cluster>& cluster() const { return m_cluster; }
    /// Submits `count` as one array, which take() then hands out.
    void reserve(int count);
    /// One that was reserved, or else a new job.
    std::unique_ptr<Cluster::JobStream> take();

private:
    std::shared_ptr<Cluster> m_cluster;
    Allocation m_allocation;
    std::mutex m_mutex;
    std::vector<std::unique_ptr<Cluster::JobStream>> m_reserved;
};

/// Runs each command in an allocation of its own, on a compute node.
class SlurmHost : public Host {
public:
    SlurmHost(Allocations& allocations, Notice progress);

    /// Returns once the job runs, so its time in the queue counts against no limit.
    std::unique_ptr<Stream> start(const QString& command, const std::stop_token& stop) override;

private:
    Allocations& m_allocations;
    Notice m_progress;
};

} // namespace gpuci::remote
