#pragma once

#include "core/engine/request.h"

#include <stop_token>

namespace gpuci {

/// Entries for `benchmarks`, one for each kernel of the side's files, as YAML at the top level.
/// The target's compiler reads the files; CUDA and HIP need no GPU for that.
QString draftBenchmarks(
    const Side& side, const Target& target, remote::Prompter& prompter, bool acceptNewHostKeys, const std::stop_token& stop);

} // namespace gpuci
