#pragma once

#include "core/result/outcome.h"

namespace gpuci::report {

enum class Tone { Plain, Good, Bad, Doubtful, Faint };

Tone toneOf(ExitCode code);
Tone toneOf(Verdict verdict);
/// Plain for one that passed.
Tone toneOf(const CaseResult& row);

} // namespace gpuci::report
