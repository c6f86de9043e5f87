#pragma once

#include "core/result/outcome.h"

namespace gpuci {

/// Shows the window on a project or a result, or on none, until the user closes it.
ExitCode runWindow(int& argc, char** argv);

} // namespace gpuci
