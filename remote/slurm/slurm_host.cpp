#include "remote/slurm/slurm_host.h"

#include "remote/script.h"
#include "remote/text.h"

namespace gpuci::remote {

Allocations::Allocations(std::shared_ptr<Cluster> cluster, Allocation allocation)
    : m_cluster(std::move(cluster))
    , m_allocation(std::move(allocation))
{
}

void Allocations::reserve(int count)
{
    const std::scoped_lock lock(m_mutex);
    m_reserved = m_cluster->submit(m_allocation, count);
}

std::unique_ptr<Cluster::JobStream> Allocations::take()
{
    const std::scoped_lock lock(m_mutex);
    if (m_reserved.empty())
        m_reserved = m_cluster->submit(m_allocation, 1);
    auto stream = std::move(m_reserved.front());
    m_reserved.erase(m_reserved.begin());
    return stream;
}

SlurmHost::SlurmHost(Allocations& allocations, Notice progress)
    : m_allocations(allocations)
    , m_progress(std::move(progress))
{
}

std::unique_ptr<Stream> SlurmHost::start(const QString& command, const std::stop_token& stop)
{
    throwIfStopped(stop);
    std::unique_ptr<Cluster::JobStream> stream = m_allocations.take();
    stream->attend(m_progress, stop);
    // The node says its name and then waits for the command, so nothing else can come with it.
    QByteArray node;
    while (!node.endsWith('\n') || stream->jobId().isEmpty()) {
        throwIfStopped(stop);
        node += stream->exchange(waitSlice);
    }
    m_progress(text("Slurm job {} is running on {}", stream->jobId(), QString::fromUtf8(node).simplified()));
    stream->send(oneLine(command));
    return stream;
}

} // namespace gpuci::remote
