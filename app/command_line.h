#pragma once

#include "app/commands/commands.h"

namespace gpuci {

/// Reads the arguments and runs the command that they name.
ExitCode runCommandLine(QStringList arguments);

} // namespace gpuci
