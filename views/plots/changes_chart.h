#pragma once

#include "views/plots/chart.h"
#include "views/theme/theme.h"

namespace gpuci::views {

/// The verdict behind a sign of its own shape: "✕ slower", or "✕ slower (tail)".
QString signedVerdict(const Comparison& comparison);
/// "10.00 µs → 10.50 µs: +5.00% (95% interval +4.10% to +5.90%)", or nothing if no change was measured.
QString changeWords(const Entry& entry);

/// An x axis that holds the changes, but lets no wild interval squeeze the rest.
Extent rangeOfChanges(std::span<const Entry> entries);

/// A lane for each entry, which must have a comparison: its change and interval over the band of its threshold.
/// A lane's target is its row's key and its metric's name, with a null between them.
Chart changesChart(std::span<const Entry> entries, const Extent& range, const Entry& selected, const QString& baseline, const Look& look);

} // namespace gpuci::views
