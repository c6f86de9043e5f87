#pragma once

#include "core/programs/workspaces.h"

namespace gpuci {

/// For a case that failed: fetches the files that its `artifacts` name, and saves its log if that is too long to show.
void saveArtifacts(CaseRun& run, const Workspace& workspace, const KeptLog& log, const DeviceContext& context);

} // namespace gpuci
