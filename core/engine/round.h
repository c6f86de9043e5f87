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

/// The first lines of a task that runs the harness on this device.
QString harnessSetup(const Station& station);
/// The lines of a task that wait for the device and, if `quiet`, for the host's compilers.
QString leasing(const Station& station, bool quiet);

/// Has up to `processes` open the device from now on, for the first round. The build is what they overlap.
void standBy(remote::Job& job, const Station& station, int processes);

/// Holds the device's lease, runs the processes in order, and files each one's samples, or its
/// failure, with its trials. All the trials have the same runner, which is not Command.
void runRound(Bench& bench, const std::vector<Process>& processes);

} // namespace gpuci
