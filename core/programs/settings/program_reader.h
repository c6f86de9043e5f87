#pragma once

#include "core/programs/settings/program_spec.h"
#include "core/project/fields.h"

namespace gpuci {

/// Reads the keys that go with `run`. `benchmarks` are all of the project's, for `build_from`, and
/// `parameters` the names in the matrix.
ProgramSpec readProgram(Fields& fields, const std::vector<Node>& benchmarks, const QStringList& parameters, QStringList& warnings);

} // namespace gpuci
