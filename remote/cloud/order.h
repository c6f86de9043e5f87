#pragma once

#include <QString>
#include <chrono>
#include <optional>

namespace gpuci::remote {

/// The machine to rent. An empty field leaves the provider's default.
struct Order {
    QString gpu;
    int gpuCount = 1;
    std::optional<double> maxPrice; ///< US dollars an hour, for the whole machine.
    std::chrono::seconds maxLifetime = std::chrono::hours(1);
    QString image;
    QString region;
    std::optional<int> volumeGigabytes;
    std::optional<double> minGpuGigabytes;
    QString sshKeyName;
    QString instanceName; ///< A machine that exists already, and is never deleted.

    bool operator==(const Order&) const = default;
};

} // namespace gpuci::remote
