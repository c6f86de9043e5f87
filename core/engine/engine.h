#pragma once

#include "core/engine/request.h"
#include "remote/ssh/prompter.h"

#include <stop_token>

namespace gpuci {

class TargetResources;

struct Measured {
    Run run;
    std::vector<CaseResult> baseline; ///< The baseline's rows, where it ran again.
};

/// Runs one request after another. It owns the connections, Slurm allocations and rented machines, and ends them when it is destroyed.
class Engine {
public:
    Engine();
    Q_DISABLE_COPY_MOVE(Engine)
    ~Engine();

    /// Runs the request on all its targets at once, and judges the results against its baseline. Blocks until all are done or
    /// `stop` is requested; finished cases are kept either way. The run has the bills of the machines that ended since the last.
    Measured measure(const Request& request, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop);
    /// Gives back all that it holds, and returns the bills.
    std::vector<Rent> release();

private:
    class CurrentPrompter;

    std::vector<TargetResources*> resourcesFor(const Request& request, Run& run);

    std::unique_ptr<CurrentPrompter> m_prompter;
    std::map<QString, std::unique_ptr<TargetResources>> m_targets;
};

} // namespace gpuci
