#include "core/text/parameters.h"

#include "remote/text.h"

#include <QStringList>
#include <cmath>

namespace gpuci {

std::optional<double> toNumber(const QString& text)
{
    bool valid = false;
    const double number = text.toDouble(&valid);
    return valid && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

QString numberText(double value)
{
    return value == std::floor(value) && std::abs(value) < 1e19 ? text("{:.0f}", value + 0.0) : text("{}", value);
}

QString canonical(const QString& value)
{
    const auto number = toNumber(value);
    return number ? numberText(*number) : value;
}

const QString* findParameter(const Parameters& parameters, const QString& name)
{
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found == parameters.end() ? nullptr : &found->value;
}

void setParameter(Parameters& parameters, const Parameter& parameter)
{
    if (const auto found = std::ranges::find(parameters, parameter.name, &Parameter::name); found != parameters.end())
        *found = parameter;
    else
        parameters.push_back(parameter);
}

bool agree(const Parameters& a, const Parameters& b)
{
    return std::ranges::all_of(a, [&](const Parameter& each) {
        const QString* other = findParameter(b, each.name);
        return other == nullptr || *other == each.value || canonical(*other) == canonical(each.value);
    });
}

QString describe(const Parameters& parameters)
{
    QStringList words;
    for (const auto& [name, value] : parameters)
        words << name + '=' + value;
    return words.join(' ');
}

QString identity(Parameters parameters)
{
    std::ranges::sort(parameters, {}, &Parameter::name);
    QString key;
    for (const auto& [name, value] : parameters)
        key += name + QChar(0) + canonical(value) + QChar(0);
    return key;
}

} // namespace gpuci
