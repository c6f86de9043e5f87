#pragma once

#include "core/plan/lineage.h"

namespace gpuci {

/// For a run that has been compared. Fails each row that the baseline measured on its kind of device and that is now skipped
/// or no longer printed, unless its definition changed. One that may fail, and now times out, is a regression.
/// `measured` are the baseline's rows of this run, and `saved` those that it was saved with.
void markLostRows(Run& run, const std::vector<CaseResult>& measured, const std::vector<CaseResult>& saved, const Lineage& lineage);

} // namespace gpuci
