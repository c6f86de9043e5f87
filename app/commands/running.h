#pragma once

// What the commands that run the engine share.

#include "app/options.h"
#include "core/engine/engine.h"
#include "core/result/outcome.h"

namespace gpuci::commands {

/// The chosen benchmarks and targets, without a baseline. Prints the project's warnings.
Request requestFor(const Options& options);

/// The same, with the baseline that was asked for and enough processes to judge by it.
Request judgedRequest(const Options& options);

/// Runs it with progress, prompts and Ctrl-C. With `record`, each case goes into the history as it finishes.
Measured runOnTerminal(Engine& engine, const Request& request, const Options& options, bool record);

/// A result file, one of the project's baselines, or a run from the history.
Run findResult(const QString& name, const Options& options);

/// Saves it and says so. False if it was not fit to save.
bool saveAsBaseline(const QString& name, const Run& run, const QDir& project, const Options& options);
/// The run's exit code, once --save-baseline is carried out.
ExitCode withSaving(ExitCode code, const Run& run, const QDir& project, const Options& options);

} // namespace gpuci::commands
