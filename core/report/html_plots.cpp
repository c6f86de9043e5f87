#include "core/report/html_plots.h"

#include "core/report/html_text.h"
#include "remote/text.h"

namespace gpuci::report {
namespace {

// Plots cost far more time and space than rows, so only the gravest get one.
constexpr size_t mostChanges = 40;
constexpr size_t mostDistributions = 24;
constexpr size_t mostSweeps = 8;
constexpr size_t mostRooflines = 8;
constexpr size_t mostPointsOnRoofline = 40;

QString firstOf(size_t shown, size_t count)
{
    return text("{} of {}, the worst first", shown, count);
}

template <class T> std::vector<T> atMost(size_t count, std::vector<T> items)
{
    items.resize(std::min(items.size(), count));
    return items;
}

} // namespace

HtmlPlots::HtmlPlots(const Findings& findings, Plotter* plotter)
    : m_run(findings.run)
    , m_plotter(plotter)
{
    if (plotter != nullptr)
        std::ranges::copy_if(findings.worstFirst, std::back_inserter(m_measured), &Finding::metric);
}

QString HtmlPlots::changes() const
{
    std::vector<Finding> changed = m_measured;
    std::erase_if(changed, [](const Finding& each) { return each.comparison() == nullptr || !each.comparison()->baselineValue; });
    return markup::section("Changes", figure(Plotter::Kind::Changes, atMost(mostChanges, changed)),
        changed.size() > mostChanges ? firstOf(mostChanges, changed.size()) : "");
}

QString HtmlPlots::distributions() const
{
    return gridSection(
        "Distributions", Plotter::Kind::Distribution, mostDistributions, [](const Finding& each) { return each.row->label(); });
}

QString HtmlPlots::sweeps() const
{
    return gridSection("Sweeps", Plotter::Kind::Sweep, mostSweeps, [](const Finding& each) { return each.row->benchmark; });
}

QString HtmlPlots::rooflines() const
{
    std::vector<Finding> points = m_measured;
    std::erase_if(points, [](const Finding& each) { return each.roofline() == nullptr || !each.roofline()->intensity; });
    QString figures;
    for (const std::vector<Finding>& onDevice : atMost(mostRooflines, groupBy(points, &Finding::deviceKey)))
        figures += figure(Plotter::Kind::Roofline, atMost(mostPointsOnRoofline, onDevice));
    return figures;
}

QString HtmlPlots::gridSection(
    const QString& title, Plotter::Kind kind, size_t most, const std::function<QString(const Finding&)>& subject) const
{
    const std::vector<std::vector<Finding>> groups = groupBy(m_measured, subject);
    QStringList figures;
    auto group = groups.begin();
    for (; group != groups.end() && static_cast<size_t>(figures.size()) < most; ++group)
        if (const QString drawn = figure(kind, *group); !drawn.isEmpty())
            figures << drawn;
    return markup::section(title, figures.isEmpty() ? "" : "<div class=\"grid\">\n" + figures.join("") + "</div>\n",
        group != groups.end() ? firstOf(most, groups.size()) : "");
}

QString HtmlPlots::figure(Plotter::Kind kind, const std::vector<Finding>& findings) const
{
    std::vector<const CaseResult*> rows(findings.size());
    std::ranges::transform(findings, rows.begin(), &Finding::row);
    std::ranges::sort(rows); // the run's order
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    const QString light = rows.empty() ? QString() : m_plotter->svg(kind, m_run, rows, Plotter::Shade::Light);
    if (light.isEmpty())
        return {};
    return "<figure><div class=\"light\">" + light + "</div><div class=\"dark\">" + m_plotter->svg(kind, m_run, rows, Plotter::Shade::Dark)
        + "</div></figure>\n";
}

} // namespace gpuci::report
