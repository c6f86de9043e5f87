#pragma once

#include "core/executor/case_run.h"
#include "core/programs/output/inspection.h"

namespace gpuci {

/// Files a process that passed with its run's rows. Says why not, if it gave other rows or units
/// than the first process did, and otherwise "".
QString addOutput(CaseRun& run, ProcessOutput output, const Conditions& conditions);

} // namespace gpuci
