#pragma once

#include "core/programs/workspaces.h"

namespace gpuci {

/// For a case that failed: fetches its `artifacts` and saves a log that is too long to show, in a
/// folder of the case's own beneath Settings::artifacts. Its result lists them, and warns of any trouble.
void saveArtifacts(Trial& trial, const Workspace& workspace, const KeptLog& log, const Bench& bench, const Settings& settings);

} // namespace gpuci
