#include "core/project/quantity.h"

#include "core/project/parameters.h"

#include <QRegularExpression>

namespace gpuci {

std::optional<Quantity> readQuantity(const QString& written)
{
    // A class such as [0-9.,]+ also takes the comma or full stop that ends a phrase.
    static const QRegularExpression form(QRegularExpression::anchoredPattern(
        R"(([-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*([\pL%/][\pL%/ ]*)?[.,]*)"));
    const QRegularExpressionMatch match = form.match(written.trimmed());
    const auto number = toNumber(match.captured(1).remove(','));
    return number ? std::optional(Quantity{*number, match.captured(2).trimmed()}) : std::nullopt;
}

} // namespace gpuci
