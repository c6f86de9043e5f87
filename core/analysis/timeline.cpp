#include "core/analysis/timeline.h"

#include "core/format/plain_text.h"
#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"

#include <map>
#include <span>

namespace gpuci {
namespace {

constexpr size_t mostKeptSpans = 20'000;
/// No launch takes longer, not even a traced one from Python.
constexpr double longestLaunch = 250e-6;
constexpr auto fuseOrCapture = "Fuse kernels, or capture them in a CUDA graph.";

/// How long any of the chosen spans was running.
double coveredSeconds(const std::vector<Span>& spans, const std::function<bool(const Span&)>& chosen)
{
    double seconds = 0;
    double reached = 0;
    for (const Span& span : spans) {
        if (!chosen(span))
            continue;
        seconds += std::max(span.end() - std::max(span.start, reached), 0.0);
        reached = std::max(reached, span.end());
    }
    return seconds;
}

QString duration(double seconds)
{
    return formatValue(seconds, "s");
}

QString ofCopies(const Timeline& timeline)
{
    const auto isTransfer = [](const Span& span) { return span.kind == Span::Kind::Copy && span.name.contains(" to the "); };
    const double bare =
        timeline.busySeconds - coveredSeconds(timeline.spans, [&](const Span& span) { return span.onDevice() && !isTransfer(span); });
    const double share = bare / std::max(timeline.hostSeconds.value_or(timeline.seconds), timeline.busySeconds);
    if (!(share >= 0.4))
        return {};
    return text("Bound by copies between host and device, which take {} with no kernel running, {} of the time. Keep the data on the "
                "device, or copy pinned memory on another stream.",
        duration(bare), formatShare(share));
}

QString ofWaits(const Timeline& timeline)
{
    const auto waits = std::ranges::count_if(timeline.spans,
        [](const Span& span) { return !span.onDevice() && (span.name.endsWith("Synchronize") || span.name == "cudaMemcpy"); });
    return waits >= 2 ? text(" It also stops {} times to wait for the GPU; remove those waits first.", waits) : QString();
}

QString ofLongestGap(const Timeline& timeline, const std::vector<double>& gaps)
{
    if (timeline.longestGap < longestLaunch)
        return {};
    const Span& next = timeline.spans.at(static_cast<size_t>(std::ranges::max_element(gaps) - gaps.begin()));
    return text(" Its longest wait is {}, before {}.", duration(timeline.longestGap), report::oneLine(next.name, 60));
}

QString ofCall(const Timeline& timeline, double hostSeconds, const std::vector<double>& gaps)
{
    if (!isHostBound(timeline))
        return {};
    const int launches = timeline.kernels + timeline.copies;
    if (hostSeconds > launches * longestLaunch || timeline.longestGap > std::max(longestLaunch, (hostSeconds - timeline.busySeconds) / 2))
        return text("Bound by the host: a run takes it {}, in which the GPU works for {}.{}", duration(hostSeconds),
            duration(timeline.busySeconds), ofLongestGap(timeline, gaps));
    return text("Launch-bound: the host takes {} for {}, which the GPU runs in {}. {}{}", duration(hostSeconds),
        launches == 1 ? "its one launch" : text("its {} launches", launches), duration(timeline.busySeconds),
        launches == 1 ? "Give it more work, or capture it in a CUDA graph." : fuseOrCapture, ofWaits(timeline));
}

/// Only traced times are known, in which a launch takes longer than it would. So it takes more idling to say so.
QString ofProgram(const Timeline& timeline, const std::vector<double>& gaps)
{
    double betweenLaunches = 0;
    for (const double gap : gaps)
        betweenLaunches += gap < longestLaunch ? gap : 0;
    const double launching = betweenLaunches + timeline.busySeconds;
    QStringList sentences;
    if (timeline.kernels >= 10 && betweenLaunches > timeline.busySeconds)
        sentences << text("Launch-bound: between its {} launches the GPU idles for {}, and it works for {}. {}{}",
            timeline.kernels + timeline.copies, duration(betweenLaunches), duration(timeline.busySeconds), fuseOrCapture,
            ofWaits(timeline));
    if (const double idle = 1 - (launching / timeline.seconds); idle >= 0.5)
        sentences << text("{} the host, which leaves the GPU idle for {} of the time between its first work and its last.{}",
            sentences.isEmpty() ? "Bound by" : "It is also bound by", formatShare(idle), ofLongestGap(timeline, gaps));
    return sentences.join(' ');
}

/// The profiler sees only the first launches. If the longest kernel comes later, their diagnosis would mislead.
void dropCountersOfLesserKernel(Profile& profile, const Timeline& timeline)
{
    std::vector<Span> kernels;
    std::ranges::copy_if(timeline.spans, std::back_inserter(kernels), [](const Span& span) { return span.kind == Span::Kind::Kernel; });
    if (profile.launches == 0 || std::ssize(kernels) <= profile.launches)
        return;
    const std::span profiled(kernels.data(), static_cast<size_t>(profile.launches));
    const auto longest = std::ranges::max_element(kernels, {}, &Span::seconds);
    const bool repeats = std::ranges::count(profiled, longest->name, &Span::name) > 0;
    if (repeats && longest->seconds <= 2 * std::ranges::max(profiled, {}, &Span::seconds).seconds)
        return;
    Profile without;
    without.problem = text("its longest kernel, {}, is launch {} of {}, and only the first {} are profiled. Give that step a benchmark "
                           "of its own.",
        report::oneLine(longest->name, 60), longest - kernels.begin() + 1, kernels.size(), profile.launches);
    profile = std::move(without);
}

} // namespace

void addTimeline(Profile& profile, Timeline timeline)
{
    const std::vector<double> gaps = gapsBefore(timeline.spans);
    for (const Span& span : timeline.spans) {
        (span.kind == Span::Kind::Kernel ? timeline.kernels : timeline.copies) += span.onDevice() ? 1 : 0;
        timeline.streams = std::max(timeline.streams, span.onDevice() ? span.lane : 0);
    }
    timeline.busySeconds = coveredSeconds(timeline.spans, &Span::onDevice);
    timeline.seconds = std::accumulate(gaps.begin(), gaps.end(), timeline.busySeconds);
    timeline.longestGap = gaps.empty() ? 0 : std::ranges::max(gaps);

    dropCountersOfLesserKernel(profile, timeline);

    // With records missing, the device would seem idler than it was.
    QString limit;
    if (timeline.hasHostCode() && !timeline.cutShort)
        limit = ofCopies(timeline);
    if (timeline.hasHostCode() && limit.isEmpty())
        limit = !timeline.hostSeconds ? ofProgram(timeline, gaps) : timeline.cutShort ? "" : ofCall(timeline, *timeline.hostSeconds, gaps);
    if (!limit.isEmpty())
        profile.bound = joined({limit,
                                   profile.bound.isEmpty() ? ""
                                                           : text("Its {}kernel alone is b{}", timeline.kernels > 1 ? "longest " : "",
                                                                 profile.bound.sliced(1))},
            " ");

    timeline.cutShort = timeline.cutShort || timeline.spans.size() > mostKeptSpans;
    timeline.spans.resize(std::min(timeline.spans.size(), mostKeptSpans));
    profile.timeline = std::move(timeline);
}

bool hasSpans(const std::optional<Profile>& profile)
{
    return profile && profile->timeline && !profile->timeline->spans.empty();
}

bool isHostBound(const Timeline& timeline)
{
    return timeline.hostSeconds && timeline.busySeconds < 0.7 * *timeline.hostSeconds;
}

std::vector<double> gapsBefore(const std::vector<Span>& spans)
{
    std::vector<double> gaps;
    std::optional<double> reached;
    for (const Span& span : spans) {
        gaps.push_back(span.onDevice() && reached ? std::max(span.start - *reached, 0.0) : 0);
        if (span.onDevice())
            reached = std::max(reached.value_or(0), span.end());
    }
    return gaps;
}

std::vector<Track> tracksOf(const Timeline& timeline)
{
    constexpr double rounding = 0.5e-9;
    std::map<std::tuple<bool, int, int>, std::vector<const Span*>> placed;
    for (const Span& span : timeline.spans) {
        for (int depth = 0; depth == 0 || span.onDevice(); ++depth) {
            std::vector<const Span*>& track = placed[{span.onDevice(), span.lane, depth}];
            if (track.empty() || track.back()->end() <= span.start + rounding) {
                track.push_back(&span);
                break;
            }
        }
    }
    std::vector<Track> tracks;
    for (auto& [key, spans] : placed) {
        const auto [onDevice, lane, depth] = key;
        tracks.push_back({text("{} {}{}", onDevice ? "Stream" : "Host thread", lane, depth > 0 ? ", overlapping" : ""), std::move(spans)});
    }
    return tracks;
}

} // namespace gpuci
