#pragma once

#include "core/plan/own_copy.h"
#include "core/project/project.h"

namespace gpuci {

/// Makes the headers that -I flags find in the work tree travel with their kernels, as those of `include_dirs` do.
void sendWorkTreeHeaders(Project& project);

/// Takes out those flags, so that each side uses the headers that it sent. Other paths into the work tree are borrowed.
void redirectKernel(Variant& variant, QStringList& projectFlags, const OwnCopies& own, Borrowed& borrowed);

} // namespace gpuci
