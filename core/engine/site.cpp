#include "core/engine/site.h"

#include "core/engine/renting.h"
#include "remote/container/container_host.h"
#include "remote/local_host.h"
#include "remote/slurm/slurm_host.h"
#include "remote/ssh/ssh_host.h"

namespace gpuci {
namespace {

/// Fewer are not worth another wait in the queue, and another survey.
constexpr size_t casesForOneJob = 16;

/// All that decides how a Slurm target's login node is reached.
auto loginOf(const Target& target)
{
    const remote::SshAddress& address = target.address;
    return std::tuple(target.provider, address.host, address.user, address.port, address.keyFile, address.knownHostsFile,
        address.configFile, remote::Cluster::loginVariables(target.environment.variables),
        target.slurm.value_or(remote::Allocation()).reconnect);
}

} // namespace

Site::Site(const Target& target, remote::Prompter& prompter, bool acceptNewHostKeys, std::stop_token stop, const QString& runId)
    : m_target(target)
    , m_prompter(prompter)
    , m_acceptNewHostKeys(acceptNewHostKeys)
    , m_stop(std::move(stop))
    , m_renting(target.order ? std::make_unique<Renting>(target, runId, prompter, m_stop) : nullptr)
{
    if (const auto& slurm = target.slurm)
        m_allocations = std::make_unique<remote::Allocations>(
            std::make_shared<remote::Cluster>(machine(), target.environment.variables, slurm->reconnect), *slurm);
}

Site::~Site() = default;

std::stop_token Site::stop() const
{
    return m_renting ? m_renting->stop() : m_stop;
}

QString Site::expiry() const
{
    return m_renting ? m_renting->expiry() : QString();
}

void Site::shareClusterWith(const Site& other)
{
    if (&other != this && m_target.slurm && other.m_allocations && loginOf(m_target) == loginOf(other.m_target))
        m_allocations = std::make_unique<remote::Allocations>(other.m_allocations->cluster(), *m_target.slurm);
}

int Site::spread(size_t cases, size_t most)
{
    const int jobs = m_target.slurm ? std::clamp(static_cast<int>(std::min(cases / casesForOneJob, most)), 1, m_target.slurm->maxJobs) : 1;
    if (jobs > 1)
        m_allocations->reserve(jobs);
    return jobs;
}

std::unique_ptr<remote::Host> Site::host(const remote::Notice& progress)
{
    if (!m_target.unsupported.isEmpty())
        throw remote::Error(remote::Step::Name, m_target.unsupported);
    std::unique_ptr<remote::Host> host;
    if (m_allocations)
        host = std::make_unique<remote::SlurmHost>(*m_allocations, progress);
    else
        host = m_renting ? m_renting->host(progress) : machine();
    if (!m_target.container)
        return host;
    return std::make_unique<remote::ContainerHost>(std::move(host), *m_target.container, m_target.environment.variables, progress);
}

std::vector<Rent> Site::close()
{
    m_allocations.reset();
    return m_renting ? m_renting->end() : std::vector<Rent>();
}

std::unique_ptr<remote::Host> Site::machine() const
{
    if (m_target.provider == Provider::Local)
        return std::make_unique<remote::LocalHost>();
    return std::make_unique<remote::SshHost>(m_target.address, m_prompter, m_acceptNewHostKeys);
}

} // namespace gpuci
