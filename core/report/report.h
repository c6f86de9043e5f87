#pragma once

#include "core/report/plotter.h"

namespace gpuci {

enum class Format { Json, Markdown, Html, JUnit, Csv, SamplesCsv, Bencher, ActionBenchmark, Trace };

struct FormatInfo {
    Format format;
    const char* flag;
    const char* title;
    const char* suffix; ///< Without the dot.
};

/// In the order of menus and of --help.
std::span<const FormatInfo> formats();

/// The run as a file, in UTF-8. Only HTML has plots, and without a plotter it does without.
QByteArray render(Format format, const Run& run, Plotter* plotter = nullptr);

} // namespace gpuci
