#include "views/plots/history_chart.h"

#include "core/format/units.h"
#include "remote/text.h"
#include "views/theme/theme.h"

#include <set>

namespace gpuci::views {
namespace {

using Places = QHash<const RunSummary*, double>;

/// Runs stand evenly, in order of time, so that a busy day is as easy to read as a quiet month.
Places layOutRuns(Axis& axis, const std::vector<const Trend*>& trends)
{
    std::set<std::pair<qint64, const RunSummary*>> runs;
    for (const Trend* trend : trends)
        for (const Series::Point& point : trend->series.points)
            runs.emplace(point.run->started.toMSecsSinceEpoch(), point.run.get());
    const bool commits = std::ranges::any_of(runs, [](const auto& entry) { return !entry.second->commit.hash.isEmpty(); });
    const size_t every = 1 + (runs.size() / 400); // no axis has room for more names
    Places places;
    for (const auto& entry : runs) {
        const RunSummary& run = *entry.second;
        const auto place = static_cast<double>(places.size());
        if (static_cast<size_t>(places.size()) % every == 0)
            axis.ticks.push_back({place,
                run.commit.hash.isEmpty() ? run.started.toLocalTime().toString("MM-dd hh:mm")
                                          : run.commit.hash.left(7) + (run.commit.modified ? "+" : "")});
        places[&run] = place;
    }
    axis.title = commits ? "Runs by commit, oldest first" : "Runs, oldest first";
    axis.range = Extent{-0.5, static_cast<double>(runs.size()) - 0.5}.padded(0.01);
    return places;
}

Hint hintFor(const Trend& trend, size_t i)
{
    const Series::Point& point = trend.series.points[i];
    QStringList lines{text("{} on {}", formatValue(point.value, trend.series.unit), trend.gpu().name()),
        point.run->started.toLocalTime().toString("yyyy-MM-dd hh:mm"),
        (point.run->commit.label() + ' ' + point.run->commit.subject).trimmed()};
    for (const LevelShift& shift : trend.shifts)
        if (shift.position == i)
            lines << text("Level shift from {} to {}: {}", formatValue(shift.before, trend.series.unit),
                formatValue(shift.after, trend.series.unit), shift.cause);
    lines.removeAll({});
    return {lines.join('\n') + "\nClick to open this run; Ctrl+click to mark it for comparing", point.run->id};
}

enum class Naming { None, Beside, Above };

void addShifts(Chart& chart, const Trend& trend, const std::vector<QPointF>& points, Naming naming, const Look& look)
{
    for (size_t i = 0; i < trend.shifts.size(); ++i) {
        const LevelShift& shift = trend.shifts[i];
        const double x = points[shift.position].x() - 0.5;
        const bool worse = (shift.after > shift.before) == (trend.metric().better == Better::Lower);
        const QColor colour = toneColour(worse ? Tone::Bad : Tone::Good, look.palette);
        const QPen flat(withAlpha(look.ink(), 0.55), 1);
        if (i == 0)
            chart.rules.push_back(level(shift.before, flat, {points.front().x(), x}));
        const double end = i + 1 < trend.shifts.size() ? points[trend.shifts[i + 1].position].x() - 0.5 : points.back().x();
        chart.rules.push_back(level(shift.after, flat, {x, end}));
        chart.rules.push_back(upright(x, QPen(colour, 2.5), {shift.before, shift.after}));
        if (naming == Naming::None)
            continue;
        const QString commit = trend.series.points[shift.position].run->commit.hash.left(7);
        const QString words = text("{} {}{}", formatChange((shift.after / shift.before) - 1), worse ? "worse" : "better",
            commit.isEmpty() ? commit : " at " + commit);
        const double top = std::max(shift.before, shift.after);
        if (naming == Naming::Beside) {
            chart.labels.push_back({{x, top}, words, colour, Qt::AlignTop | (shift.after > shift.before ? Qt::AlignLeft : Qt::AlignRight)});
        } else {
            chart.rules.push_back(upright(x, QPen(colour, 1, Qt::DotLine), {top, HUGE_VAL}));
            chart.labels.push_back({{x, HUGE_VAL}, words + " on " + trend.gpu().name(), colour});
        }
    }
}

} // namespace

Chart historyChart(
    const std::vector<const Trend*>& trends, const QString& title, const Gpu& focus, const QStringList& marked, const Look& look)
{
    Chart chart{title, "Click a point to open its run"};
    const Places places = layOutRuns(chart.x, trends);
    chart.y = axisFor(trends.front()->metric());
    Extent range;
    Trace rings = ring({}, look);
    for (auto here = trends.begin(); here != trends.end(); ++here) {
        const Trend* trend = *here;
        // A GPU has several series if its timer, cache state or inputs changed on the way.
        const auto sameGpu = [&](const Trend* other) { return other->gpu() == trend->gpu(); };
        const auto nth = static_cast<int>(std::count_if(trends.begin(), here, sameGpu));
        const auto count = static_cast<int>(std::ranges::count_if(trends, sameGpu));
        Trace trace{.swatch = look.of(trend->gpu(), nth, count), .width = 1.3, .markerSize = 7};
        for (const Series::Point& point : trend->series.points) {
            trace.points.emplace_back(places[point.run.get()], point.value);
            range.include(point.value);
            if (marked.contains(point.run->id))
                rings.points.push_back(trace.points.back());
        }
        trace.hint = [trend](size_t i) { return hintFor(*trend, i); };
        // Between several lines there is no room for words.
        addShifts(chart, *trend, trace.points,
            trends.size() == 1          ? Naming::Beside
                : trend->gpu() == focus ? Naming::Above
                                        : Naming::None,
            look);
        chart.legend.push_back({trace.swatch, trend->gpu().name(), count > 1 ? text("set-up {}", nth + 1) : trend->gpu().detail()});
        chart.traces.push_back(std::move(trace));
    }
    if (std::ranges::any_of(trends, [](const Trend* trend) { return !trend->shifts.empty(); }))
        chart.legend.push_back({{withAlpha(look.ink(), 0.55), Marker::None, Qt::SolidLine}, "level"});
    chart.traces.push_back(std::move(rings));
    chart.y.log = range.low > 0 && range.high > 5 * range.low;
    // At least 4% tall, so that noise looks flat.
    chart.y.range = chart.y.log ? Extent{range.low / 1.2, range.high * std::pow(range.high / range.low, 0.2)} : range.padded(0.2, 0.04);
    return chart;
}

} // namespace gpuci::views
