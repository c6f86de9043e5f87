#pragma once

#include "../schedule.h"

namespace gpuci::harness {

/// Says which buffers a check compares and shares. With Python on either side, that is only known once both have run.
/// Throws if the two have nothing to compare.
void pairBuffers(const Launch& launch, Check& check);

} // namespace gpuci::harness
