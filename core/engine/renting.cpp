#include "core/engine/renting.h"

#include "core/engine/probe.h"
#include "remote/cloud/rental.h"

namespace gpuci {
namespace {

QString markedRunId(const QString& runId)
{
    const QString given = remote::runIdFromEnvironment();
    return given.isEmpty() ? runId : given;
}

QString availability(remote::Account& account, const Target& target)
{
    const remote::Order& order = *target.order;
    if (!order.instanceName.isEmpty())
        return text("{} is {}", order.instanceName, remote::findBorrowed(account, order).status.toLower());
    const remote::Offer offer = account.offers(order).front();
    return remote::Quote{target.name, account.provider(), offer.machine, offer.dollarsPerHour, order.maxLifetime}.describe()
        + "; nothing was rented";
}

} // namespace

Renting::Renting(const Target& target, const QString& runId, remote::Prompter& prompter, const std::stop_token& stop)
    : m_target(target)
    , m_rental(std::make_unique<remote::Rental>(
          remote::RentalTerms{target.name, providerName(target.provider), *target.order, target.address, markedRunId(runId)}, prompter,
          remote::Pace{stop}))
{
}

Renting::~Renting() = default;

std::unique_ptr<remote::Host> Renting::host(const std::function<void(const QString&)>& progress)
{
    return m_rental->host(progress);
}

std::stop_token Renting::stop() const
{
    return m_rental->stop();
}

QString Renting::expiry() const
{
    if (!m_rental->expired())
        return {};
    return text("the rented machine reached its max_lifetime of {}. Raise that, or run less.", remote::span(m_target.order->maxLifetime));
}

std::vector<Rent> Renting::end()
{
    std::vector<Rent> rents;
    for (const remote::Bill& bill : m_rental->end())
        rents.push_back({m_target.name, providerName(m_target.provider), bill.instance, bill.dollarsPerHour, bill.seconds, bill.problem});
    return rents;
}

std::vector<ProbeStep> probeOrder(const Target& target, const std::stop_token& stop)
{
    std::vector<ProbeStep> steps{{"account", ProbeStep::State::Passed, {}}};
    try {
        remote::Account account(providerName(target.provider), {stop});
        account.list(); // a catalogue may be open to anyone, so this is what tests the key
        steps.push_back({"machine", ProbeStep::State::Passed, {}});
        steps.back().detail = availability(account, target);
    } catch (const remote::Error& error) {
        steps.back() = {steps.back().name, ProbeStep::State::Failed, error.what()};
    }
    return steps;
}

} // namespace gpuci
