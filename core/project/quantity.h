#pragma once

#include <QString>
#include <optional>

namespace gpuci {

/// A number as programs print one, and the unit that follows it, if any.
struct Quantity {
    double value = 0;
    QString unit;
};

/// Reads "42,385,200ns", "1.2e-3" or "7.92 tok/s". A comma counts only between groups of three
/// digits, so "7,92" is refused and never read as 792.
std::optional<Quantity> readQuantity(const QString& written);

} // namespace gpuci
