#pragma once

#include "app/commands/commands.h"

namespace gpuci {

/// What the arguments ask for, which decides the kind of application object.
enum class Mode {
    Window,
    Terminal,
    TerminalWithPlots, ///< Draws plots for a report, so it needs widgets, though no display.
};

Mode modeFor(const QStringList& arguments);

/// Reads the arguments and runs the command that they name.
ExitCode runCommandLine(QStringList arguments);

} // namespace gpuci
