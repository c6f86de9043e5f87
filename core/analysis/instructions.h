#pragma once

// Reads generated code: SASS, PTX or AMDGCN.

#include <QString>

namespace gpuci {

/// With its modifiers, and without its predicate: "LDG.E.128". Empty for a line that is no instruction.
QStringView opcodeOf(QStringView line);

/// The counts that differ, the greatest changes first: "48 -> 96 instructions: STG 4 -> 16, LDS 0 -> 4". Empty if none does.
QString mixWords(const QString& before, const QString& after);

} // namespace gpuci
