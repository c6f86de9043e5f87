#pragma once

#include <QString>
#include <fmt/format.h>

template <> struct fmt::formatter<QString> : fmt::formatter<fmt::string_view> {
    template <class Context> auto format(const QString& value, Context& context) const
    {
        return fmt::formatter<fmt::string_view>::format(value.toStdString(), context);
    }
};

namespace gpuci {

/// Unlike a chain of QString::arg(), this never reads placeholders in the values.
template <class... Values> QString text(fmt::format_string<Values...> pattern, Values&&... values)
{
    return QString::fromStdString(fmt::format(pattern, std::forward<Values>(values)...));
}

} // namespace gpuci
