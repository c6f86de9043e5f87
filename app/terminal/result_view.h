#pragma once

#include "app/options.h"
#include "core/result/outcome.h"

namespace gpuci {

/// Fails early, before anything is measured, if a report could not be written.
void prepareOutputs(const Options& options);

/// HTML needs Mode::TerminalWithPlots.
QByteArray renderWithPlots(Format format, const Run& run);

/// What rented machines cost, and any that could not be terminated.
void printRents(const std::vector<Rent>& rents);

/// Prints the run, writes the reports that were asked for, and returns its exit code.
ExitCode present(const Run& run, const Options& options);

} // namespace gpuci
