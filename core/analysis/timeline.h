#pragma once

#include "core/result/profile.h"

namespace gpuci {

/// Works out the figures of a timeline that has only its spans. If the kernels are not the limit, the profile's sentence says so first.
void addTimeline(Profile& profile, Timeline timeline);

bool hasSpans(const std::optional<Profile>& profile);

/// The host takes so long over a run that the device would idle between runs.
bool isHostBound(const Timeline& timeline);

/// For each span, how long the whole device had been idle when it began. 0 for a call, and for the first work.
std::vector<double> gapsBefore(const std::vector<Span>& spans);

/// Spans side by side that do not overlap: a stream or a thread, or one of several for a stream whose kernels overlap.
struct Track {
    QString name;
    std::vector<const Span*> spans;
};

/// The host's come first. A call inside another is left out.
std::vector<Track> tracksOf(const Timeline& timeline);

} // namespace gpuci
