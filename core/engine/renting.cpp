#include "core/engine/renting.h"

#include "core/engine/probe.h"

namespace gpuci {
namespace {

const QString refusal = "this version cannot rent a machine. Start it yourself, and add it as an ssh target.";

} // namespace

class remote::Rental {
public:
    std::stop_token stop;
};

Renting::Renting(const Target& target, const QString& /*runId*/, remote::Prompter& /*prompter*/, const std::stop_token& stop)
    : m_target(target)
    , m_rental(new remote::Rental{stop})
{
}

Renting::~Renting() = default;

std::unique_ptr<remote::Host> Renting::host(const std::function<void(const QString&)>& /*progress*/)
{
    throw remote::Error(remote::Step::Name, refusal);
}

std::stop_token Renting::stop() const
{
    return m_rental->stop;
}

QString Renting::expiry() const
{
    return {};
}

std::vector<Rent> Renting::end()
{
    return {};
}

std::vector<ProbeStep> probeOrder(const Target& /*target*/, const std::stop_token& /*stop*/)
{
    return {{"name", ProbeStep::State::Failed, refusal}};
}

} // namespace gpuci
