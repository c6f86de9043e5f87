#pragma once

#include "core/kernels/settings/kernel_spec.h"
#include "core/project/benchmark_reader.h"

namespace gpuci {

/// Reads the keys that go with `source`, and finds the check's reference.
void readKernel(Fields& fields, const VariantNodes& nodes, Variant& variant);

} // namespace gpuci
