#pragma once

#include "core/report/findings.h"
#include "core/report/plotter.h"

namespace gpuci::report {

/// A page's plots, each drawn light and dark. Without a plotter there are none.
class HtmlPlots {
public:
    HtmlPlots(const Findings& findings, Plotter* plotter);

    // Each is a section.
    QString changes() const;
    QString distributions() const;
    QString sweeps() const;

    /// One for each device, to stand in a section.
    QString rooflines() const;

private:
    QString gridSection(const QString& title, Plotter::Kind kind, size_t most, const std::function<QString(const Finding&)>& subject) const;
    QString figure(Plotter::Kind kind, const std::vector<Finding>& findings) const;

    const Run& m_run;
    Plotter* m_plotter;
    std::vector<Finding> m_measured; ///< The worst first.
};

} // namespace gpuci::report
