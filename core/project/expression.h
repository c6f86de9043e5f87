#pragma once

#include "core/text/input_error.h"
#include "core/text/parameters.h"

#include <functional>

namespace gpuci {

/// Arithmetic over a case's parameters and the device's facts.
struct Expression {
    QString text;
    Location where = {};

    /// Throws InputError if it has no finite value.
    double evaluate(const Parameters& scope) const;
    /// Throws InputError unless the value is a whole number from `least` to `most`.
    quint64 count(const Parameters& scope, const QString& what, quint64 least, quint64 most) const;
    /// Throws InputError for bad syntax, or a name that is not in `known`.
    void validate(const QStringList& known) const;
    QStringList names() const;
    /// For many evaluations on this thread. It reads each of names() from its place in `places`, and checks nothing.
    std::function<double()> boundTo(std::vector<const double*> places) const;
};

/// The number that a parameter's value stands for in an expression, such as 1 for true.
std::optional<double> numberFor(const QString& value);

/// For text that goes to a compiler: the value if it is arithmetic over `scope`, and otherwise the
/// text with those names replaced. Text that uses none of them stays as it is.
QString substitute(const QString& code, const Parameters& scope);
/// The same for each template argument of a function's name.
QString substituteInName(const QString& name, const Parameters& scope);

/// Splits at the commas that are outside all brackets, angle brackets included.
QStringList splitList(const QString& list);

} // namespace gpuci
