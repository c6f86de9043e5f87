#pragma once

#include "core/executor/baseline_cases.h"

namespace gpuci {

struct Request {
    std::shared_ptr<const ProjectSnapshot> candidate;
    std::optional<Baseline> baseline;
    std::vector<Target> targets;
    Settings settings;
    bool holdsMachines = false; ///< Another request follows, so rented machines and Slurm allocations are kept for it.
    /// If set, only the candidate's cases that it accepts run, and it may set their `timeToBeat`. Every job's thread calls it.
    std::function<bool(CaseRun&)> admits;

    bool reruns() const { return baseline && !baseline->snapshots.empty(); }

    Judging judging() const
    {
        const int shards = settings.shard ? settings.shard->count : 1; // they share the false-alarm rate
        return {settings.threshold, reruns(), shards * (reruns() ? settings.maxAnalyses : 1), settings.references};
    }
};

struct Progress {
    QString target;
    QString activity;
    size_t finished = 0;
    size_t total = 0; ///< 0 until the cases are known.
};

/// Follows a run as it goes, always on the thread that called Engine::measure().
class Observer {
public:
    Observer() = default;
    Q_DISABLE_COPY_MOVE(Observer)
    virtual ~Observer() = default;

    virtual void started(const Run& /*header*/) { }
    virtual void progressed(const Progress& /*progress*/) { }
    /// What a compiler or a kernel printed.
    virtual void logged(const QString& /*target*/, const QString& /*text*/) { }
    /// A row's first figure, from one process. finished() follows.
    virtual void firstResult(const CaseResult& /*result*/) { }
    /// A row can come again, measured anew; the later one replaces it.
    virtual void finished(const CaseResult& /*result*/) { }
    /// What `tune` or `bisect` knows so far, in a run without rows.
    virtual void searched(const Run& /*soFar*/) { }
};

} // namespace gpuci
