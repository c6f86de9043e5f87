#include "remote/cloud/reaper.h"

#include "remote/cloud/account.h"
#include "remote/cloud/credentials.h"
#include "remote/text.h"

namespace gpuci::remote {
namespace {

std::vector<LiveRental> recordedAt(const QString& provider)
{
    std::vector<LiveRental> rentals = recordedRentals();
    std::erase_if(rentals, [&](const LiveRental& rental) { return rental.provider != provider; });
    return rentals;
}

/// With what the ledger knows of them.
std::vector<LiveRental> listedAt(Account& account)
{
    const std::vector<LiveRental> recorded = recordedAt(account.provider());
    std::vector<LiveRental> rentals;
    for (const Instance& instance : account.list()) {
        const auto marker = Marker::parse(instance.name);
        if (!marker || instance.state == Instance::State::Leaving)
            continue;
        const auto record = std::ranges::find(recorded, instance.name, &LiveRental::name);
        LiveRental rental = record != recorded.end() ? *record : LiveRental{*marker, account.provider()};
        rental.instance = instance.id;
        rental.account = account.identity();
        rental.unanswered = false;
        if (instance.dollarsPerHour > 0)
            rental.dollarsPerHour = instance.dollarsPerHour;
        rentals.push_back(rental);
    }
    return rentals;
}

bool chosen(const LiveRental& rental, const ReapChoice& choice)
{
    return (choice.abandoned && rental.abandoned) || (choice.expired && rental.expired()) || rental.isOfRun(choice.runId)
        || choice.names.contains(rental.name) || (!rental.instance.isEmpty() && choice.names.contains(rental.instance));
}

void reapOne(Account& account, const LiveRental& rental, Reaped& reaped)
try {
    if (rental.account != account.identity())
        throw Error(
            Step::Login, text("it was rented with another API key. Use that key; or, if the machine is gone, delete {}", folderOf(rental)));
    if (terminate(account, rental))
        reaped.ended.push_back(rental);
    account.removeKeys([&](const QString& name) { return name == rental.name; });
    if (rental.abandoned)
        forget(rental);
} catch (const Error& error) {
    reaped.problems << rental.warning(error.what());
}

/// Whether the choice can take a machine that another computer rented.
bool reachesBeyondLedger(const ReapChoice& choice)
{
    QStringList unknown = choice.names;
    for (const LiveRental& rental : recordedRentals())
        unknown.removeIf([&](const QString& name) { return name == rental.name || name == rental.instance; });
    return choice.expired || !choice.runId.isEmpty() || !unknown.isEmpty();
}

void reapAt(const QString& provider, const ReapChoice& choice, bool beyondLedger, const Pace& pace, Reaped& reaped)
{
    std::vector<LiveRental> due = recordedAt(provider);
    std::erase_if(due, [&](const LiveRental& rental) { return !chosen(rental, choice); });
    if (due.empty() && !(beyondLedger && missingCredentials(provider).isEmpty()))
        return;
    try {
        Account account(provider, pace);
        for (const LiveRental& rental : listedAt(account)) {
            if (chosen(rental, choice)) {
                std::erase_if(due, [&](const LiveRental& other) { return other.name == rental.name; });
                due.push_back(rental);
            }
        }
        for (const LiveRental& rental : std::exchange(due, {}))
            reapOne(account, rental, reaped);
        if (beyondLedger)
            account.removeKeys([&](const QString& name) {
                const auto marker = Marker::parse(name);
                return marker && chosen({*marker}, choice);
            });
    } catch (const Error& error) {
        for (const LiveRental& rental : due)
            reaped.problems << rental.warning(error.what());
        if (due.empty())
            reaped.problems << text("cannot look for machines that are left: {}", error.what());
    }
}

} // namespace

Listing listRentals(const Pace& pace)
{
    Listing listing;
    for (const QString& provider : cloudProviders) {
        std::vector<LiveRental> rentals = recordedAt(provider);
        if (rentals.empty() && !missingCredentials(provider).isEmpty())
            continue;
        try {
            Account account(provider, pace);
            const std::vector<LiveRental> listed = listedAt(account);
            // This account's word replaces the ledger's, but says nothing of another account's machines.
            std::erase_if(rentals, [&](const LiveRental& rental) {
                return rental.account == account.identity() || std::ranges::count(listed, rental.name, &LiveRental::name) > 0;
            });
            rentals.insert(rentals.end(), listed.begin(), listed.end());
        } catch (const Error& error) {
            listing.problems << error.what();
        }
        listing.rentals.insert(listing.rentals.end(), rentals.begin(), rentals.end());
    }
    return listing;
}

Reaped reap(const ReapChoice& choice, const std::stop_token& stop, std::chrono::duration<double> second)
{
    Reaped reaped;
    const bool beyondLedger = reachesBeyondLedger(choice);
    for (const QString& provider : cloudProviders)
        reapAt(provider, choice, beyondLedger, {stop, second}, reaped);
    return reaped;
}

Reaped reapAbandoned(const std::stop_token& stop)
{
    return reap({.abandoned = true}, stop);
}

bool terminate(Account& account, const LiveRental& rental)
{
    if (account.terminate(rental.name, rental.instance))
        return true;
    // One that was asked for a moment ago may not be listed yet.
    const std::optional<Instance> late = rental.unanswered ? account.lookFor(rental.name) : std::nullopt;
    return late && account.terminate(rental.name, late->id);
}

} // namespace gpuci::remote
