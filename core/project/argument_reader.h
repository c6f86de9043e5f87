#pragma once

#include "core/project/benchmark.h"

namespace gpuci {

Expression asExpression(const Node& node);
std::vector<Expression> asExpressions(const Node& node);

/// One entry of `args` or `symbols`.
ArgSpec readArgument(const Node& node, QStringList& warnings);

/// Adds `n=4096` or `A.size=n*n`, as given to --arg, to an `args` map.
void applyArgumentFlag(Node& args, const QString& flag);

} // namespace gpuci
