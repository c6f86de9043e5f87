#pragma once

#include "core/executor/case_run.h"

#include <span>

namespace gpuci {

class HostApi;
class Secrets;

/// Where the news of one device's cases goes.
class CaseObserver {
public:
    CaseObserver() = default;
    Q_DISABLE_COPY_MOVE(CaseObserver)
    virtual ~CaseObserver() = default;

    /// A case can come again, with more samples or warnings.
    virtual void finished(const CaseRun& run) = 0;
    /// Its first process has measured.
    virtual void firstResult(const CaseRun& /*run*/) { }
    virtual void progress(const QString& /*activity*/) { }
    virtual void log(const QString& /*printed*/) { }
    virtual void ceilingsMeasured(const HostDevice& /*device*/, const Ceilings& /*ceilings*/) { }
};

/// One device, for the length of one request. All its executors share it.
struct DeviceContext {
    HostApi& host;
    HostDevice device;
    const Settings& settings;
    CaseObserver& observer;
    const Secrets& secrets; ///< For output that does not pass through the observer.
    std::span<const CaseResult> storedRows; ///< The baseline's, if it does not run again.
    const Survey& survey; ///< It has the back ends of checks' references too.
    bool onlyExecutor = false; ///< No other work of this job will want the card.
    int processesRun = 0;
};

/// Builds and runs one kind of benchmark on one device. The engine decides which cases run, how often and in what order.
class Executor {
public:
    /// The cases of one fresh process, in the order that it runs them.
    using Process = std::vector<CaseRun*>;
    using Changed = std::function<void(const CaseRun&)>;

    struct Batching {
        size_t cases = 1; ///< The most that one call of run() should get.
        bool shareProcess = false; ///< Otherwise each process has one case.
    };

    Executor() = default;
    Q_DISABLE_COPY_MOVE(Executor)
    virtual ~Executor() = default;

    /// Builds the cases, ends those that cannot run, and gives each its `entry`. One without an entry may become several.
    virtual void prepare(CaseRuns& runs) = 0;
    /// Called once the cases have their baselines and `wanted`, which it may lower.
    virtual void start(std::span<CaseRun* const> /*runs*/) { }
    /// Equal ones mean exactly the same work on the device. None means that there is no proof.
    virtual std::optional<std::string> fingerprint(const CaseRun& /*run*/) const { return std::nullopt; }
    virtual Batching batching() const { return {}; }
    /// Runs them in order, and gives each case its samples or its failure. To have a case judged and shown at once, it calls `changed`.
    virtual void run(std::span<const Process> processes, const Changed& changed) = 0;
    /// Called after the device's last process.
    virtual void finish() { }
};

} // namespace gpuci
