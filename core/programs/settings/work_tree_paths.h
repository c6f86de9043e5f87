#pragma once

#include "core/plan/own_copy.h"
#include "core/programs/settings/program_spec.h"

namespace gpuci {

/// If a program names the work tree, has it send all of that, and leads those paths to the copy in its folder.
void redirectProgram(Variant& variant, const OwnCopies& own, Borrowed& borrowed);

} // namespace gpuci
