#pragma once

#include <QString>
#include <optional>
#include <vector>

namespace gpuci {

/// A matrix value as it was written: a number, a type's name, or any text.
struct Parameter {
    QString name;
    QString value;
};

using Parameters = std::vector<Parameter>;

/// Only finite decimal numbers count.
std::optional<double> toNumber(const QString& text);
/// Whole numbers in full; others in the fewest digits that read back the same.
QString numberText(double value);
/// Gives 1024 and 1.024e3 the same spelling.
QString canonical(const QString& value);

const QString* findParameter(const Parameters& parameters, const QString& name);
void setParameter(Parameters& parameters, const Parameter& parameter);
/// Whether no name has different values in the two.
bool agree(const Parameters& a, const Parameters& b);

/// "N=1024 TILE=16", in the order given.
QString describe(const Parameters& parameters);
/// The same for equal sets, whatever their order and spelling.
QString identity(Parameters parameters);

} // namespace gpuci
