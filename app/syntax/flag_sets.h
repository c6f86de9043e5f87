#pragma once

// The flags that several commands share. Each set stores into `options`.

#include "app/options.h"
#include "app/syntax/flags.h"

namespace gpuci {

void addTargetChoice(const Flags& flags, Options& options);
void addSelection(
    const Flags& flags, Options& options, const char* subjectsHelp = "Kernel files or benchmarks; by default all of the project's");
void addArchitectures(const Flags& flags, Options& options);
void addMeasuring(const Flags& flags, Options& options);

/// Returns --baseline.
Flag addBaselineChoice(const Flags& flags, Options& options, const char* help);
void addThreshold(const Flags& flags, Options& options);
void addBudget(const Flags& flags, Options& options);
void addLeniency(const Flags& flags, Options& options);
/// The threshold and leniency.
void addJudging(const Flags& flags, Options& options);
Flag addForce(const Flags& flags, Options& options);
/// Returns --save-baseline.
Flag addSaving(const Flags& flags, Options& options);

void addOutputs(const Flags& flags, Options& options);
void addSlowest(const Flags& flags, Options& options);

} // namespace gpuci
