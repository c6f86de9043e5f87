#pragma once

#include "core/project/project.h"

namespace gpuci {

/// One variant at one point of its matrix.
struct PlannedCase {
    const Benchmark* benchmark = nullptr;
    const Variant* variant = nullptr;
    Parameters shown; ///< The parameters that tell its rows apart, "variant" among them.
    Parameters scope; ///< All that its expressions may use.
    Parameters hidden = {}; ///< For a baseline's case under the candidate's parameters, its own that those lack.
};

/// A variant is not repeated for parameters that only its siblings use.
std::vector<PlannedCase> planCases(const Benchmark& benchmark, const Parameters& deviceFacts);

/// The scope in which a case's reference runs: the case's own, and what else the reference's matrix sets.
Parameters referenceScope(const Variant& reference, const Parameters& scope);

/// Stands in for a device where none is at hand: to count cases, and to compile for an architecture.
Parameters nominalDeviceFacts(int computeCapability = 90);

/// Throws InputError beyond the limit.
size_t countCases(const Project& project);

} // namespace gpuci
