#pragma once

// Finds the line behind a figure. Samples fall on the instruction that waits, which is seldom the one that it waits for.

#include "core/kernels/profiling/source_page.h"

#include <functional>
#include <optional>

namespace gpuci {

using Weight = std::function<double(const Instruction&)>;

double totalOf(const Instructions& instructions, const Weight& weight);
/// The line with the most, if any has some.
std::optional<SourcePlace> heaviestLine(const Instructions& instructions, const Weight& weight);

/// How often instructions ran whose opcode starts with a match of this regular expression.
Weight executionsOf(const QString& opcodes);
/// The samples of all lines that hold an instruction with some `weight`, as far as `counted` counts them.
double samplesOnLinesWith(const Instructions& instructions, const Weight& weight, const Weight& counted = &Instruction::samples);

/// The line of the load or the barrier that warps wait for with this reason, or else the line where they wait most.
std::optional<SourcePlace> causeOfStall(const Instructions& instructions, const QString& reason);

} // namespace gpuci
