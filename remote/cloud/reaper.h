#pragma once

#include "remote/cloud/ledger.h"
#include "remote/cloud/pace.h"

namespace gpuci::remote {

class Account;

struct Listing {
    std::vector<LiveRental> rentals;
    QStringList problems;
};

/// The machines with our marker at each provider that the user has credentials for, whichever computer rented them.
Listing listRentals(const Pace& pace);

/// A machine with our marker is taken if any of these holds.
struct ReapChoice {
    bool abandoned = false;
    bool expired = false;
    QString runId = {};
    QStringList names = {}; ///< Or instance ids.
};

struct Reaped {
    std::vector<LiveRental> ended;
    QStringList problems;
};

/// Throws only Cancelled.
Reaped reap(const ReapChoice& choice, const std::stop_token& stop, std::chrono::duration<double> second = Pace().second);
/// For each start. Makes no request unless a process on this computer has left a machine behind.
Reaped reapAbandoned(const std::stop_token& stop);

/// Terminates all that came of a rental, confirms it, and returns whether anything had. Throws VendorError.
bool terminate(Account& account, const LiveRental& rental);

} // namespace gpuci::remote
