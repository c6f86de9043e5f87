#pragma once

#include "core/result/result.h"

namespace gpuci {

struct Part {
    QString name; ///< For messages: its file.
    Run run;
};

/// The whole run of which these are the `--shard` parts, in any order. Throws InputError if one is
/// missing, repeated or from another run, so that a lost part can never read as a pass.
Run merge(std::vector<Part> parts);

} // namespace gpuci
