#pragma once

#include <QString>
#include <optional>

namespace gpuci {

/// What a value in `from` is multiplied by to be in `to`, if the two measure the same thing.
std::optional<double> conversionFactor(const QString& from, const QString& to);

/// Four significant digits. Times go from ns to s.
QString formatValue(double value, const QString& unit);

/// "2790 GB/s" or "61.2 TFLOP/s".
QString formatRate(double perSecond, const QString& unit);

/// With a metric prefix: "134 MB".
QString formatAmount(double amount, const QString& unit);

/// "0.167 FLOP/B"
QString formatIntensity(double flopsPerByte);

/// 0.864 gives "86%", and 0.0123 gives "1.2%".
QString formatShare(double share);

/// 0.0123 gives "+1.23%".
QString formatChange(double change);

} // namespace gpuci
