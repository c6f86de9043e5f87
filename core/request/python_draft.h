#pragma once

#include "core/request/draft.h"

namespace gpuci {

/// One for a script or a problem, or else one for each function that can be timed. It goes by the file's text, and runs nothing.
std::vector<Draft> draftPython(const QString& source, const QDir& folder);

} // namespace gpuci
