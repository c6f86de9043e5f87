#pragma once

#include "core/project/benchmark.h"
#include "core/project/fields.h"

namespace gpuci {

/// Reads the `benchmarks` list, with each variant's keys laid over its parent's.
std::vector<Benchmark> readBenchmarks(const Node& list, QStringList& warnings);

/// The parts of the project file that one variant is read from.
struct VariantNodes {
    const std::vector<Node>& benchmarks;
    const Node& benchmark;
    QStringList& warnings;
    Node merged = {}; ///< All of its keys.
    Node own = {}; ///< Those that were written for it alone.
    QString name = {};
    const Variant* checked = nullptr; ///< Set if it is read as the reference of this one's check.
};

Variant readVariant(const VariantNodes& nodes);

/// `overrides` laid over `parent`. The entries of args, defines, symbols and matrix are replaced one by one.
Node overlay(Node parent, const Node& overrides);

} // namespace gpuci
