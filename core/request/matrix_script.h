#pragma once

#include "core/project/document.h"

#include <QDir>
#include <stop_token>

namespace gpuci {

/// Runs the `matrix_from` commands of a benchmark and its variants on this machine, in `folder`, and
/// puts what they list in their place. So a baseline keeps the cases, and needs no script.
/// Throws InputError if one fails or is stopped.
void runMatrixScripts(Node& benchmark, const QDir& folder, double timeout, const std::stop_token& stop);

/// For an older version of a project, whose scripts are not at hand: each benchmark with
/// `matrix_from` takes the matrix of its namesake in `current`.
void adoptMatrices(Node& document, const Node& current);

} // namespace gpuci
