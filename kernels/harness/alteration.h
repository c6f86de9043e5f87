#pragma once

#include "array.h"

namespace gpuci::harness {

/// Ways to make other inputs from fixed ones, from the one that keeps most of their structure to the one that keeps least.
enum class Alteration {
    Scale, ///< Floats keep their order, symmetry and zeros.
    Jitter, ///< Floats keep their signs. A buffer of nothing but zeros gets random values.
    Integers ///< They may be indices or offsets, so they keep their range and order. If all are equal, some move by 1. Floats jitter.
};

/// Each `attempt` gives other values, if the alteration applies to these at all.
HostArray altered(HostArray values, Alteration alteration, unsigned attempt);

} // namespace gpuci::harness
