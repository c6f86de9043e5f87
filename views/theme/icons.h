#pragma once

#include "views/theme/theme.h"

#include <QIcon>

namespace gpuci::views {

/// One of resources/icons, drawn at any size in the colour that the tone has in the current theme.
QIcon icon(const QString& name, Tone tone = Tone::Plain);

} // namespace gpuci::views
