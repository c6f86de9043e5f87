#pragma once

#include "core/executor/executor.h"

namespace gpuci {

/// A job's cases on one device, and the executors that run them.
class DeviceWork {
public:
    DeviceWork(DeviceContext context, CaseRuns cases);
    Q_DISABLE_COPY_MOVE(DeviceWork)
    ~DeviceWork() = default;

    /// How many kinds of benchmark have a case that is to run.
    size_t activeKinds() const;
    /// Gives each case the executor of its kind, which builds it.
    void prepare(bool onlyExecutor);

    CaseRuns runs;

private:
    DeviceContext m_context;
    std::vector<std::unique_ptr<Executor>> m_executors;
};

} // namespace gpuci
