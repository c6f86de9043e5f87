#pragma once

#include "core/engine/round.h"

namespace gpuci {

/// If a trial could go on a roofline and the host knows no ceilings for its device, measures them
/// and has the host keep them.
std::optional<Ceilings> findCeilings(Bench& bench, const std::vector<Trial*>& trials, const Settings& settings);

} // namespace gpuci
