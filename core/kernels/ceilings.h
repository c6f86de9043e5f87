#pragma once

#include "core/kernels/harness_case.h"

namespace gpuci {

/// If a case could go on a roofline and the host knows no ceilings for its device, measures them and has the host keep them.
void findCeilings(const HarnessCases& cases);

} // namespace gpuci
