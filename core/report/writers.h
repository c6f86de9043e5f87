#pragma once

// A writer for each format. Callers that only want a file use report.h.

#include "core/report/findings.h"
#include "core/report/plotter.h"

namespace gpuci::report {

/// GitHub refuses comments of over 65,536 characters. This leaves room for what `publish` adds, and counts bytes to be safe.
inline constexpr qsizetype markdownLimit = 58'000;

QByteArray markdown(const Findings& findings);
QByteArray html(const Findings& findings, Plotter* plotter);
QByteArray junit(const Findings& findings);
QByteArray csv(const Run& run);
QByteArray samplesCsv(const Run& run);
QByteArray bencher(const Findings& findings);
QByteArray actionBenchmark(const Findings& findings);
/// In Chrome's Trace Event Format. Each row with a timeline is a process, and each stream and thread a track.
QByteArray trace(const Run& run);

} // namespace gpuci::report
