#pragma once

#include "core/compare/judge.h"
#include "core/plan/payload.h"
#include "remote/ssh/prompter.h"

namespace gpuci {

inline constexpr int processesForFigure = 3;
inline constexpr int processesForVerdict = 5;

/// What the command line, or the window, sets on top of the project.
struct Settings {
    int processes = processesForFigure;
    std::optional<int> runs;
    std::optional<int> warmup;
    std::optional<double> timeout;
    std::optional<harness::TimerKind> timer;
    std::optional<double> threshold;
    quint32 seed = 0;
    bool acceptNewHostKeys = false;
    bool failFast = false; ///< The first failure stops the run.
    bool allowInconclusive = false;
    std::optional<Shard> shard;
    QString artifacts; ///< Where a failed program's files and profilers' reports go. Empty for .gpuci/artifacts.
    bool sanitize = false; ///< A CUDA case runs under memcheck and racecheck before it is timed.
    bool profile = false; ///< Only the first case of each variant runs, and also under Nsight Compute.
    bool renewCeilings = false; ///< Measures them even if the host has kept some.
    bool listCode = false; ///< Rows get their generated code.
    QString command; ///< A command line that repeats the run.

    // For a baseline that runs again:
    int looks = 3; ///< An undecided row doubles its processes until it has been judged this often,
    double extraSeconds = 60; ///< or until a device has spent this long on such rows.
    bool shortcut = true; ///< Identical code is measured once.

    /// Only build, for these architectures if any are named and otherwise for each device's own.
    std::optional<QStringList> compileFor;
};

/// What a run is compared with.
struct Baseline : BaselineRecord {
    /// If there are any, they are rebuilt and measured in turn with the candidate. A saved baseline has one for each snapshot.
    std::vector<std::shared_ptr<const Side>> sides = {};
};

class KeptLinks;

struct Request {
    std::shared_ptr<const Side> candidate;
    std::optional<Baseline> baseline;
    std::vector<Target> targets;
    Settings settings;
    std::shared_ptr<KeptLinks> links; ///< If set, connections stay open in it for the next run.

    bool reruns() const { return baseline && !baseline->sides.empty(); }

    Judging judging() const
    {
        const int shards = settings.shard ? settings.shard->count : 1; // they share the false-alarm rate
        return {settings.threshold, reruns(), shards * (reruns() ? settings.looks : 1)};
    }
};

struct Progress {
    QString target;
    QString activity;
    size_t finished = 0;
    size_t total = 0; ///< 0 until the cases are known.
};

/// Hears of a run as it goes, always on the thread that called runRequest().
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
    virtual void glimpsed(const CaseResult& /*result*/) { }
    /// A row can come again, measured anew; the later one replaces it.
    virtual void finished(const CaseResult& /*result*/) { }
};

} // namespace gpuci
