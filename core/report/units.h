#pragma once

#include <QString>
#include <optional>

namespace gpuci {

/// What a value in `from` is multiplied by to be in `to`, if the two measure the same thing.
std::optional<double> conversionFactor(const QString& from, const QString& to);

/// Four significant digits. Times go from ns to s.
QString formatValue(double value, const QString& unit);

/// With a metric prefix: "2.79 TB/s".
QString formatRate(double perSecond, const QString& unit);

/// 0.0123 gives "+1.23%".
QString formatChange(double change);

} // namespace gpuci
