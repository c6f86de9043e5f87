#pragma once

#include "core/engine/trial.h"
#include "core/programs/inspection.h"

namespace gpuci {

/// Files a process that passed with its trial's rows. Says why not, if it gave other rows or units
/// than the first process did, and otherwise "".
QString addFindings(Trial& trial, Findings findings, const Conditions& conditions);

} // namespace gpuci
