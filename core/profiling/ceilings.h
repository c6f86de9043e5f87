#pragma once

#include "core/engine/round.h"

namespace gpuci {

/// If a trial could go on a roofline and the host knows no ceilings for its device, measures them,
/// has the host keep them, and gives them to the trials. Returns them if they are new.
std::optional<Ceilings> addCeilings(Bench& bench, const std::vector<Trial*>& trials, const Settings& settings);

} // namespace gpuci
