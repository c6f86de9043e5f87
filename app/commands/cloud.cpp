#include "app/commands/commands.h"
#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "remote/cloud/credentials.h"
#include "remote/cloud/quote.h"
#include "remote/cloud/reaper.h"

namespace gpuci::commands {
namespace {

using console::Tone;
using remote::LiveRental;

console::Cell stateOf(const LiveRental& rental)
{
    if (rental.abandoned || rental.expired())
        return {rental.abandoned ? "abandoned" : "expired", Tone::Bad};
    return {"expires in " + remote::span(std::chrono::seconds(QDateTime::currentDateTime().secsTo(rental.expires)))};
}

QString termination(const LiveRental& rental)
{
    return text("Terminated {} instance {}, rented at {}", rental.provider, rental.instance.isEmpty() ? rental.name : rental.instance,
        rental.started.toString("yyyy-MM-dd hh:mm"));
}

ExitCode conclude(const QStringList& problems)
{
    for (const QString& problem : problems)
        console::error(problem);
    return problems.isEmpty() ? ExitCode::Passed : ExitCode::Failed;
}

QString whereItLooked()
{
    QStringList asked;
    QStringList fixes;
    for (const QString& provider : remote::cloudProviders) {
        fixes << remote::missingCredentials(provider);
        if (fixes.last().isEmpty())
            asked << provider;
    }
    return asked.isEmpty() ? ", since no provider is set up:\n  " + fixes.join("\n  ") : text(" at {}.", asked.join(", "));
}

} // namespace

ExitCode listCloud(const Options& /*options*/)
{
    const remote::Listing listing = remote::listRentals({interruption()});
    console::Table table({"Provider", "Instance", "Target", "Rented", ">An hour", ">So far", "State"});
    for (const LiveRental& rental : listing.rentals) {
        const auto cost = [&](double amount) { return rental.dollarsPerHour > 0 ? remote::dollars(amount) : QString(); };
        table.add({{rental.provider}, {rental.instance.isEmpty() ? rental.name : rental.instance}, {rental.target},
            {rental.started.toString("yyyy-MM-dd hh:mm")}, {cost(rental.dollarsPerHour)}, {cost(rental.dollarsSoFar())}, stateOf(rental)});
    }
    if (!listing.rentals.empty())
        table.print();
    else if (listing.problems.isEmpty())
        console::say("Found no rented machine" + whereItLooked());
    return conclude(listing.problems);
}

ExitCode reapCloud(const Options& options)
{
    remote::ReapChoice choice{.runId = options.runId, .names = options.operands};
    if (choice.names.isEmpty())
        choice = {true, true, options.runId.isEmpty() ? remote::runIdFromEnvironment() : options.runId};
    remote::Reaped reaped = remote::reap(choice, interruption());
    for (const LiveRental& rental : reaped.ended) {
        console::say(termination(rental));
        choice.names.removeAll(rental.instance);
        choice.names.removeAll(rental.name);
    }
    if (reaped.problems.isEmpty() && !choice.names.isEmpty())
        throw InputError(text("gpuci-app has rented no machine {}. See \"gpuci-app cloud list\".", choice.names.join(" or ")));
    if (reaped.problems.isEmpty() && reaped.ended.empty())
        console::say("Found nothing to terminate" + whereItLooked());
    return conclude(reaped.problems);
}

void reapAfterCrash()
{
    if (std::ranges::none_of(remote::recordedRentals(), &LiveRental::abandoned))
        return;
    console::note("An earlier run may have left a rented machine behind. Looking for it.");
    // Not interruption(), which would take Ctrl-C away from commands that never listen to it.
    const remote::Reaped reaped = remote::reapAbandoned({});
    for (const LiveRental& rental : reaped.ended)
        console::note(termination(rental));
    conclude(reaped.problems);
}

} // namespace gpuci::commands
