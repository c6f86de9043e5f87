#pragma once

#include "core/engine/request.h"

#include <stop_token>

namespace gpuci {

struct Measured {
    Run run;
    std::vector<CaseResult> baseline; ///< The baseline's rows, where it ran again.
};

/// Runs the request on all its targets at once, and judges the results against its baseline.
/// Blocks until all are done or `stop` is requested; finished cases are kept either way.
Measured runRequest(const Request& request, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop);

} // namespace gpuci
