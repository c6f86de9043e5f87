#pragma once

#include "core/engine/request.h"
#include "core/engine/trial.h"
#include "core/plan/portion.h"

namespace gpuci {

/// The baseline's trials on one device: its own cases and, on its sources, those that only `candidates` have.
/// One that has no counterpart has ended already.
std::vector<Trial> baselineTrials(
    const Request& request, const std::vector<Trial>& candidates, const Station& station, const Portion& portion, const QString& target);

/// Once the kernels of whole files are known, gives the baseline's trials the names of the candidate's that continue them.
void followKernels(const std::vector<Trial*>& trials, const Request& request);

} // namespace gpuci
