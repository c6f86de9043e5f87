#pragma once

#include "measurement.h"
#include "workload.h"

namespace gpuci::harness {

struct Timing {
    Record record;
    double seconds = 0; ///< Of a typical run.
};

/// Times a workload that has just made its first run, on the case's own inputs. Every run is audited; throws WrongOutput.
Timing timeRuns(Bench& bench, const Case& timed, Workload& workload);

} // namespace gpuci::harness
