#pragma once

#include "core/engine/survey.h"
#include "core/engine/trial.h"

namespace gpuci {

/// The trials of one fresh process, in the order that it runs them.
using Process = std::vector<Trial*>;

/// A device, ready to measure on.
struct Bench {
    remote::Job& job;
    const Station& station;
    QString support;
    const Outlet& outlet;
    int processesRun = 0;
};

/// Holds the device's lease, runs the processes in order, and files each one's samples, or its
/// failure, with its trials. All the trials have the same runner.
void runRound(Bench& bench, const std::vector<Process>& processes);

} // namespace gpuci
