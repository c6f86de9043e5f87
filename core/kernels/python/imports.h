#pragma once

#include "core/plan/payload.h"

namespace gpuci {

/// Sends a Python variant's files, and the project's own modules that they import. A package goes whole. Nothing is run.
void addPythonFiles(const Variant& variant, Payload& payload, const SourceTree& tree);

/// The source's dotted name, if it was sent as part of a package.
QString moduleNameOf(const Sources& sources);

/// The frameworks that are worth importing once for all processes, and safe to fork after.
QStringList frameworksToPreload(const Sources& sources);

QString textOf(const remote::File& file);

} // namespace gpuci
