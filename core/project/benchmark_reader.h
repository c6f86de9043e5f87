#pragma once

#include "core/project/benchmark.h"

namespace gpuci {

/// Reads the `benchmarks` list, with each variant's keys laid over its parent's and each check's
/// reference found.
std::vector<Benchmark> readBenchmarks(const Node& list, QStringList& warnings);

/// `overrides` laid over `parent`. The entries of args, defines, symbols and matrix are replaced one by one.
Node overlay(Node parent, const Node& overrides);

/// The back end that a file's suffix stands for.
std::optional<Backend> backendOfFile(const QString& path);

} // namespace gpuci
