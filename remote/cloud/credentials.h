#pragma once

#include <QStringList>

namespace gpuci::remote {

inline const QStringList cloudProviders{"runpod", "lambdalabs", "vastai", "brev"};

/// The variable that holds a provider's API key, or "" if it has none.
QString keyVariable(const QString& provider);
/// The key itself, or "".
QString apiKey(const QString& provider);
/// What the user must do before the provider can be asked anything, or "".
QString missingCredentials(const QString& provider);

} // namespace gpuci::remote
