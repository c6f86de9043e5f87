#pragma once

#include "core/report/plotter.h"

namespace gpuci::views {

class Canvas;

/// Needs a QApplication and its thread. The offscreen platform will do.
class SvgPlotter : public Plotter {
public:
    SvgPlotter();
    ~SvgPlotter() override;

    QString svg(Kind kind, const Run& run, std::span<const CaseResult* const> rows, Shade shade) override;

private:
    std::unique_ptr<Canvas> m_canvas; ///< Made for the first picture.
};

} // namespace gpuci::views
