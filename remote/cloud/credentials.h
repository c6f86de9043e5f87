#pragma once

#include <QString>

namespace gpuci::remote {

/// The variable that holds a provider's API key, or "" if it has none.
QString keyVariable(const QString& provider);
/// The key itself, or "".
QString apiKey(const QString& provider);

} // namespace gpuci::remote
