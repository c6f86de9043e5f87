#include "core/engine/site.h"

#include "core/engine/renting.h"
#include "remote/local_host.h"
#include "remote/ssh/ssh_host.h"

namespace gpuci {

Site::Site(const Target& target, remote::Prompter& prompter, bool acceptNewHostKeys, std::stop_token stop, const QString& runId)
    : m_target(target)
    , m_prompter(prompter)
    , m_acceptNewHostKeys(acceptNewHostKeys)
    , m_stop(std::move(stop))
    , m_renting(target.order ? std::make_unique<Renting>(target, runId, prompter, m_stop) : nullptr)
{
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

std::unique_ptr<remote::Host> Site::host(const remote::Notice& progress)
{
    if (!m_target.unsupported.isEmpty())
        throw remote::Error(remote::Step::Name, m_target.unsupported);
    if (m_target.slurm || m_target.container)
        throw remote::Error(remote::Step::Name, "this version cannot run through Slurm or a container");
    return m_renting ? m_renting->host(progress) : machine();
}

std::vector<Rent> Site::close()
{
    return m_renting ? m_renting->end() : std::vector<Rent>();
}

std::unique_ptr<remote::Host> Site::machine() const
{
    if (m_target.provider == Provider::Local)
        return std::make_unique<remote::LocalHost>();
    return std::make_unique<remote::SshHost>(m_target.address, m_prompter, m_acceptNewHostKeys);
}

} // namespace gpuci
