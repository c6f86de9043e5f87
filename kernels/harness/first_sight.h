#pragma once

#include "bench.h"

#include <functional>

namespace gpuci::harness {

/// Whether the first call on some inputs takes far longer than the next ones, as it does in code that keeps its results.
/// `restore` puts those inputs in place, and is not timed.
bool isSlowerAtFirst(Bench& bench, const std::function<void()>& restore, const std::function<void()>& call);

/// One slow call may be chance. This many in a row, each on other inputs, are not.
inline constexpr unsigned firstSights = 4;
inline constexpr auto slowerAtFirst = "it is far slower the first time that it sees any inputs than the second, so it keeps results "
                                      "between calls. Every call must do all the work";

} // namespace gpuci::harness
