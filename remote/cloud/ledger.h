#pragma once

#include "remote/cloud/marker.h"
#include "remote/socket_stream.h"

#include <vector>

namespace gpuci::remote {

/// A machine of ours that runs, or may.
struct LiveRental : Marker {
    QString provider = {};
    QString instance = {}; ///< Empty until the provider has named it.
    double dollarsPerHour = 0;

    // Known only on the computer that rented it:
    QString target = {};
    QString account = {};
    bool unanswered = false; ///< It was asked for, and has not been seen yet.
    bool abandoned = false; ///< The process that rented it has ended.

    double dollarsSoFar() const;
    /// For a failure to terminate it.
    QString warning(const QString& reason) const;
};

/// The rentals of all the user's processes on this computer, oldest first. Asks no provider.
std::vector<LiveRental> recordedRentals();
/// A rental's record, key pair and host key.
QString folderOf(const Marker& rental);
void forget(const Marker& rental);

/// A rental's record on disk, which outlives a crash. While this object lives, the rental is not abandoned.
class RentalRecord {
public:
    /// Throws Error if it cannot be written, as does save().
    explicit RentalRecord(LiveRental first);

    void save() const;

    LiveRental rental;

private:
    Descriptor m_lock;
};

} // namespace gpuci::remote
