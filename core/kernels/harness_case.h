#pragma once

#include "core/executor/executor.h"
#include "core/host/host_api.h"
#include "core/kernels/build/module.h"

namespace gpuci {

/// A case that the harness times, with what its build gave.
struct HarnessCase {
    CaseRun& run;
    harness::Case scheduled = {};
    std::optional<QString> program = {}; ///< Set if it is a program with timed blocks: that program's path on the host.
    Parameters problemSpec = {}; ///< For one of a GPU MODE problem's benchmarks.
    bool ready = false;
    std::vector<FunctionParameter> signature = {};
    std::map<QString, Code> kernels = {}; ///< For host code: all that were built with it, by symbol,
    std::map<QString, Code> reachable = {}; ///< and those that it may launch.
    bool launchesFromDevice = false;
    std::vector<Profile> profiles = {}; ///< For the first of its rows.
};

/// All of them on one device.
struct HarnessCases {
    DeviceContext& context;
    std::map<const CaseRun*, HarnessCase> byRun = {};
    std::vector<HarnessCase*> started = {};
    QString support = {}; ///< The module built from support_kernels.h.

    harness::Schedule scheduleOf(std::vector<harness::Case> cases) const
    {
        return {context.device.device.uuid.toStdString(), support.toStdString(), std::move(cases)};
    }
};

} // namespace gpuci
