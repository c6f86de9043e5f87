#pragma once

#include "core/build/compiler.h"
#include "core/engine/survey.h"
#include "core/engine/trial.h"

namespace gpuci {

Compiler compilerFor(remote::Job& job, const Station& station, const Outlet& outlet);

/// Builds the trials of one back end and works out how each is launched and checked. A trial for
/// a whole file becomes one for each kernel in it. Returns the module of the support kernels.
QString prepare(std::vector<Trial>& trials, remote::Job& job, const Station& station, const Settings& settings, const Outlet& outlet);

/// Gives the kernels of bare files their file's name too, where two files use one name.
void nameCollisions(std::vector<Trial*> trials);

} // namespace gpuci
