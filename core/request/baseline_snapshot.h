#pragma once

#include "core/engine/request.h"
#include "core/request/selection.h"

namespace gpuci {

/// Adds a version to the request's baseline, to run again. A variant whose code that version lacks is left out, and its
/// Ancestor says why; one that has to borrow other files lists them.
void addBaselineSnapshot(Request& request, Project project, const SourceTree& tree, const Selection& selection);

} // namespace gpuci
