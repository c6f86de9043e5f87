#pragma once

#include "core/project/fields.h"
#include "core/project/target.h"

namespace gpuci {

/// Reads `container` and `slurm`, for a target whose other keys are known.
void readHops(Fields& fields, Target& target, QStringList& warnings);

} // namespace gpuci
