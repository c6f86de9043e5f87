#pragma once

#include <QString>
#include <chrono>

namespace gpuci::remote {

/// What a machine will cost, before it is rented.
struct Quote {
    QString target;
    QString provider;
    QString machine;
    double dollarsPerHour = 0;
    std::chrono::seconds lifetime{};

    /// "1 x L4 from runpod at $0.41 an hour, for at most 60 min ($0.41)"
    QString describe() const;
};

/// "$0.41", with more digits where cents would hide the amount.
QString dollars(double amount);
/// "45 s" or "60 min".
QString span(std::chrono::seconds time);

} // namespace gpuci::remote
