#pragma once

#include "core/kernels/settings/kernel_spec.h"

namespace gpuci {

/// One entry of `args` or `symbols`.
ArgSpec readArgument(const Node& node, QStringList& warnings);

/// Adds `n=4096` or `A.size=n*n`, as given to --arg, to an `args` map.
void applyArgumentFlag(Node& args, const QString& flag);

} // namespace gpuci
