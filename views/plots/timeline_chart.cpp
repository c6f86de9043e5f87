#include "views/plots/timeline_chart.h"

#include "core/analysis/timeline.h"
#include "core/format/plain_text.h"
#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"
#include "views/theme/theme.h"

namespace gpuci::views {

Chart timelineChart(const Row& row, const Look& look)
{
    const std::optional<Profile>& profile = row.result->profile;
    if (!hasSpans(profile))
        return Chart::nothing(text("{} has no timeline", row.label),
            profile && profile->timeline ? "None was recorded: " + profile->timeline->problem : "Profile records one on NVIDIA GPUs.");
    const Timeline& timeline = *profile->timeline;
    const auto solid = [](const QColor& colour) { return Swatch{.colour = colour, .fill = colour}; };
    const std::array colours{look.series(0).colour, look.series(1).colour, look.series(2).colour, blend(look.paper(), look.ink(), 0.4)};
    const QColor idle = withAlpha(toneColour(Tone::Doubtful, look.palette), 0.14);

    Chart chart{profile->bound.isEmpty() ? "Timeline" : profile->bound.section(". ", 0, 0),
        text("{} on {}{}: the GPU works for {} of {}. Tracing slows each launch down, which widens the gaps.", row.label, row.gpu.name(),
            timeline.cutShort ? ", only its start" : "", formatValue(timeline.busySeconds, "s"), formatValue(timeline.seconds, "s"))};
    const std::vector<double> gaps = gapsBefore(timeline.spans);
    for (size_t i = 0; i < gaps.size(); ++i)
        if (const double end = timeline.spans[i].start; gaps[i] > 0)
            chart.patches.push_back({.x = {end - gaps[i], end}, .fill = idle, .hint = {"The GPU idles for " + formatValue(gaps[i], "s")}});

    Extent time{0, 0};
    for (const Track& track : tracksOf(timeline)) {
        const auto y = static_cast<double>(chart.lanes.size());
        chart.lanes.push_back({track.name});
        for (const Span* span : track.spans) {
            const QColor& colour = colours.at(static_cast<size_t>(span->kind));
            // The edge keeps a span in view that is narrower than a pixel.
            chart.patches.push_back(
                {{span->start, span->end()}, {y - 0.3, y + 0.3}, colour, QPen(colour.darker(125), 1), report::oneLine(span->name, 24),
                    {joined({span->name, formatValue(span->seconds, "s"), span->bytes > 0 ? formatAmount(span->bytes, "B") : ""}, "\n")}});
            time.include(span->end());
        }
    }
    chart.x = {.title = "Time", .unit = "s", .range = time.padded(0.01)};
    chart.y = {.range = {-0.5, std::max(static_cast<double>(chart.lanes.size()), 4.0) - 0.5}, .fixed = true};
    for (const Span::Kind kind : {Span::Kind::Kernel, Span::Kind::Copy, Span::Kind::Memset, Span::Kind::Call})
        if (std::ranges::count(timeline.spans, kind, &Span::kind) > 0)
            chart.legend.push_back({solid(colours.at(static_cast<size_t>(kind))), spanKindNames[static_cast<qsizetype>(kind)]});
    if (timeline.longestGap > 0)
        chart.legend.push_back({solid(idle), "GPU idle"});
    return chart;
}

} // namespace gpuci::views
