#pragma once

// What the harness is asked, beside its schedules, and what it answers.

#include "core/host/step_exit.h"
#include "core/result/timeline.h"
#include "kernels/harness/schedule.h"

#include "remote/file_bundle.h"
#include <functional>

namespace gpuci {

/// A kernel, copy or memset that host code was seen to launch.
struct TracedWork {
    QString symbol;
    double seconds = 0;
    int registers = 0; ///< 0 unless it is a kernel.
    int sharedBytes = 0;
};

/// What one process measured of one case, or of one timed block.
struct SampleRecord {
    Samples seconds;
    bool complete = true; ///< False if samples were lost on the way.
    QString timedBlock;
    harness::TimerKind timer = harness::TimerKind::Events;
    bool checked = false;
    bool gated = true; ///< The whole run was queued before the device began it.
    QStringList warnings;
    std::optional<harness::Geometry> launch; ///< A kernel's grid and block.
    std::optional<double> occupancy;
    std::vector<TracedWork> traced;
    std::optional<double> joules; ///< For one launch, in the sustained regime,
    bool hasState = false; ///< and then with what must be restored for it.
    bool capsAlone = false; ///< One launch makes the power controller act.
    Conditions conditions;
    std::optional<Timeline> timeline;
    // From Python:
    Parameters params; ///< A script's, for this row.
    Parameters inputs; ///< Those that an `inputs` function made.
    QString autotuned;
    QStringList unsentPackages;
};

struct ProcessEnd {
    QString problem; ///< How it crashed, or "".
    QString output;
    bool finished = false; ///< It reached the end of its schedule.
};

/// What runs on other inputs than the case's own, after it has been timed.
enum class Stage { None, SignedReference, SignedSubject, OtherInputs, Trial, FreshCopy };

/// Cases are named by harness::Case::id.
struct HarnessListener {
    std::function<void(int id, const SampleRecord&)> measured;
    /// Skipped means that it does not fit the device.
    std::function<void(int id, Status, const QString& message)> failed = {};
    std::function<void(int id)> caseStarted = {};
    std::function<void(Stage)> stageReached = {};
    std::function<void(size_t schedule)> processStarted = {};
    std::function<void(const ProcessEnd&)> processEnded = {};
};

/// One process of a program that has timed blocks.
struct TimedBlocksRun {
    harness::Schedule schedule;
    QString program;
};

struct TimedBlocksReply {
    StepExit exit;
    std::vector<SampleRecord> blocks;
    bool finished = false;
    QString output; ///< Its last lines.
};

/// A case under one of NVIDIA's tools.
struct ToolRun {
    enum class Tool { Sanitizer, Profiler };

    Tool tool;
    QStringList options;
    harness::Schedule schedule;
    QString program; ///< Empty for the harness itself.
    double seconds;
    const remote::FileBundle* sources = nullptr; ///< For the profiler to import.
};

struct ToolReply {
    bool found = true;
    StepExit exit;
    QString log;
    QString output;
    QString counters;
    QByteArray report;
};

} // namespace gpuci
