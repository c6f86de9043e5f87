#pragma once

#include "core/result/result.h"

#include <span>

namespace gpuci {

/// Draws the window's plots for a report. Each picture is one <svg> element that refers to nothing
/// outside itself, or is empty if the rows give nothing to draw.
class Plotter {
public:
    enum class Kind { Distribution, Changes, Sweep, Roofline };
    enum class Shade { Light, Dark };

    Plotter() = default;
    Q_DISABLE_COPY_MOVE(Plotter)
    virtual ~Plotter() = default;

    /// `rows` belong to `run`, which decides each GPU's colour.
    virtual QString svg(Kind kind, const Run& run, std::span<const CaseResult* const> rows, Shade shade) = 0;
};

} // namespace gpuci
