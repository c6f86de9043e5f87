#pragma once

#include <QString>
#include <optional>

namespace gpuci {

/// A number as programs print one, and the unit that follows it, if any.
struct Quantity {
    double value = 0;
    QString unit;
};

/// Reads "42,385,200ns", "1.2e-3", "7.92 tok/s", "10 ± 2 (ms)" or "1m2.5s". A comma counts only between
/// groups of three digits, so "7,92" is refused and never read as 792.
std::optional<Quantity> readQuantity(const QString& written);

/// A time in several parts: "1m2.5s", "1 h 5 min" or "0:01.23".
struct Duration {
    double seconds = 0;
    qsizetype start = 0;
    qsizetype end = 0;
    QString unit = "s"; ///< Or "s/it", after "1m2s/it".
};

/// The one that covers this position of the line.
std::optional<Duration> durationAt(const QString& line, qsizetype position);

/// What follows a number, as far as it could be its unit.
struct UnitAfter {
    QString unit;
    bool plain = false; ///< It is known, or has a slash. Any other word may be just a word.
    bool attached = false;
    bool doubtful = false; ///< The M of "5 M 1024" may be a million, or the name of the next figure.
};

/// For the number that starts at this position of the line.
UnitAfter unitAfter(const QString& line, qsizetype position);

} // namespace gpuci
