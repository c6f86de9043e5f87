#pragma once

#include "core/result/ids.h"
#include "core/result/profile.h"

#include <QDateTime>
#include <QStringList>
#include <memory>

namespace gpuci {

struct Bisection;
struct Tuning;

enum class Status { Pass, CompileError, RuntimeError, WrongOutput, Timeout, Unreachable, Cancelled, Skipped };
enum class Verdict { Same, Faster, Slower, Inconclusive, NotComparable, New };
enum class CheckState { Unchecked, Passed, Reference };
enum class Better { Lower, Higher };

// As result files spell them.
inline const QStringList statusNames{
    "pass", "compile_error", "runtime_error", "wrong_output", "timeout", "unreachable", "cancelled", "skipped"};
inline const QStringList verdictNames{"same", "faster", "slower", "inconclusive", "not_comparable", "new"};
inline const QStringList checkNames{"unchecked", "passed", "reference"};
inline const QStringList betterNames{"lower", "higher"};

inline QString nameOf(Status status)
{
    return statusNames[static_cast<qsizetype>(status)];
}
inline QString nameOf(Verdict verdict)
{
    return verdictNames[static_cast<qsizetype>(verdict)];
}

inline constexpr double defaultThreshold = 0.02;

using Samples = std::vector<double>;

/// An estimate with its 95% interval. One process gives no interval.
struct Estimate {
    double value = 0;
    std::optional<double> low = {};
    std::optional<double> high = {};
};

struct Difference {
    QString field;
    QString before;
    QString after;
};

/// How the mean of all runs changed. Unlike a metric's value, it counts the rare slow ones.
struct Tail {
    std::optional<Estimate> change;
    double p99 = 0; ///< The 99th percentile from the good end.
    double baselineP99 = 0;
    bool moved = false; ///< The verdict is this change's, and not the value's.
};

struct Comparison {
    Verdict verdict = Verdict::New;
    std::optional<Estimate> change; ///< new / old - 1
    double threshold = 0;
    bool identical = false; ///< The same machine code and launch.
    bool fixed = false; ///< Against the metric's `reference`, which `baselineValue` then holds.
    QString reason; ///< Why there is no verdict, and what would give one.
    std::optional<double> baselineValue;
    std::vector<Samples> baselineProcesses;
    std::vector<Difference> differences;
    std::optional<Tail> tail;

    bool tailMoved() const { return tail && tail->moved; }
    /// The one that the verdict rests on.
    const std::optional<Estimate>& judgedChange() const { return tailMoved() ? tail->change : change; }
};

struct Metric {
    QString name = "time";
    QString unit = "s";
    Better better = Better::Lower;
    std::vector<Samples> processes; ///< Raw samples, in the order they were taken.
    std::optional<Comparison> comparison;
    bool counter = false; ///< Shown, but never judged.
    std::optional<double> reference; ///< A fixed figure to judge against, where there is no baseline.
    std::optional<double> threshold;
    std::optional<Estimate> relative; ///< This over the `relative_to` variant.

    /// One figure for each process: the process, not the iteration, is the sample.
    Samples processValues() const;
    double value() const;
};

struct Device {
    QString name;
    QString backend;
    QString api; ///< For Python: "cuda", "hip" or "cpu".
    QString uuid;
    QString arch;
    QString driver;
    QString compiler;
    QString machine;
    bool gpu = true;
    std::optional<double> multiprocessors;
    std::optional<double> memoryBytes;
    std::optional<double> peakBandwidth;
    std::optional<double> powerLimitWatts;
    std::optional<double> dollarsPerHour; ///< For this one GPU.
    std::optional<Ceilings> ceilings;
    Parameters facts; ///< Those that expressions may use, such as SM_COUNT. They are not stored.

    /// Rows that share it were timed alike.
    QString apiName() const { return api.isEmpty() ? backend : api; }
};

/// The state of the device while one process measured.
struct Conditions {
    int order = 0; ///< This process's place among all that the device ran, on both sides.
    int warmupRuns = 0;
    int invalidRuns = 0;
    int foreignProcesses = 0;
    bool settled = true;
    QStringList throttling;
    std::optional<double> clockMhz;
    std::optional<double> celsius;
    std::optional<double> floorSeconds; ///< What the timer read for an empty kernel.
    std::optional<double> watts = {}; ///< In the sustained regime.
    std::optional<double> rest = {}; ///< In a burst: how long the card rested after each run, in lengths of that run.
    std::optional<double> launchSeconds = {}; ///< What Python took on the host to queue one run.
};

struct Code {
    QString hash; ///< Of the instructions and their constants.
    QString sourceHash;
    QString flags;
    QString arch; ///< What it was compiled for, such as "sm_90a".
    Units units = Units::Scalar;
    std::optional<double> registers;
    std::optional<double> spillBytes;
    std::optional<double> sharedBytes;
    std::optional<double> occupancy;
    QString listing; ///< The generated code, without addresses, if it was asked for.
    QString language; ///< Of the listing: "SASS", "PTX" or "AMDGCN".
};

/// The baseline's side of a row that was profiled, or whose code was listed.
struct Counterpart {
    Code code;
    QString launch;
    std::optional<Profile> profile;
    std::optional<double> bytes = {};
    std::optional<double> flops = {};
    bool doublePrecision = false;
};

struct KernelShare {
    QString kernel;
    double share = 0;
};

/// How a baseline's row came to stand for one of the candidate's. It is not stored.
struct Pairing {
    QString guessedFrom; ///< Its own label, if only a likeness pairs the two.
    bool added = false; ///< Only the candidate has this case; the baseline's sources were run on it too.
    QStringList unreadParams; ///< Those of such a case that the baseline's sources do not read.
    QStringList unknownValues; ///< Its words that the baseline's matrix never held, as NAME=VALUE.
};

/// One row: a case on one device.
struct CaseResult {
    QString benchmark;
    Parameters params;
    QString target;
    Device device;
    Status status = Status::Pass;
    QString error;
    bool needsInput = false; ///< It never ran, because the user must say more.
    CheckState check = CheckState::Unchecked;
    std::vector<Metric> metrics;
    std::vector<Conditions> conditions;

    QString source;
    Code code;
    QString launch;
    QString autotuned; ///< The configurations that Triton's autotuner chose.
    QStringList unsentPackages; ///< What Python imported from a checkout on the host, as "NAME from FOLDER".
    Parameters inputs; ///< Each argument's value or recipe.
    QString timer;
    QString timerMode; ///< "serial" for CUPTI with one kernel at a time, or "aligned" for events on CUPTI's scale.
    QString cache;
    QString regime; ///< "burst" or "sustained", for what the harness times.
    QString relativeTo; ///< The variant that its benchmark's others are measured by.
    std::optional<double> threshold;
    std::optional<double> bytes;
    std::optional<double> flops;
    bool doublePrecision = false; ///< Use the FP64 peak in the roofline.
    std::optional<double> compileSeconds;
    std::vector<KernelShare> shares;
    std::optional<double> elapsedSeconds; ///< All that the case took, in all its processes.
    bool failureAllowed = false;
    QStringList artifacts; ///< Files fetched from the host.
    std::optional<Profile> profile;
    std::optional<Counterpart> counterpart;
    bool sanitized = false; ///< memcheck and racecheck found nothing.
    bool regressed = false; ///< The baseline measured it, and now it gives no figure.
    size_t snapshot = 0; ///< In a baseline, which of Run::snapshots() it was measured on.
    QString version; ///< In runs set side by side: the same for rows that had the same sources and settings.
    Pairing pairing;
    QStringList assumptions;
    QStringList warnings;

    QString label() const;
    QString timerWithMode() const { return timerMode.isEmpty() ? timer : timer + " (" + timerMode + ')'; }
    /// A row that names no regime was timed much as a burst is.
    bool sustained() const { return regime == "sustained"; }
    /// Its `variant` parameter, or "".
    QString variant() const;
    CaseId caseId() const { return {benchmark, params, device.backend}; }
    RowId id() const { return {caseId(), target, device.name}; }
    /// The same on any target that has this model.
    RowId idOnModel() const { return {caseId(), {}, device.name}; }
    bool isProgram() const { return device.backend == "program"; }
    bool failed() const { return status != Status::Pass && status != Status::Skipped; }
    /// `allow_failure` excuses a case's own failure, but not a lost machine or a stopped run.
    bool failsRun() const { return failed() && (!failureAllowed || status == Status::Unreachable || status == Status::Cancelled); }
    /// A program that passed with `measure: false`, and so has no metric.
    bool passedAsTest() const { return status == Status::Pass && metrics.empty() && isProgram(); }
    /// It compiled, and was not meant to run.
    bool builtOnly() const { return status == Status::Pass && metrics.empty() && !passedAsTest(); }
    /// It was stopped after its first process, whose figures it keeps. They are never judged.
    bool partial() const { return status == Status::Cancelled && !metrics.empty(); }
    bool disturbed() const;
    /// The mean of its processes' Conditions::launchSeconds.
    std::optional<double> launchSeconds() const;
};

struct Commit {
    QString hash;
    QString branch;
    QString subject;
    QString author;
    bool modified = false;

    QString label() const
    {
        return hash.isEmpty() ? hash : hash.left(10) + (modified ? "+" : "") + (branch.isEmpty() ? "" : " on " + branch);
    }
};

/// A file that a result keeps, so that it can run again. A large one is only named.
struct StoredFile {
    QString path;
    QString hash;
    std::optional<QByteArray> content;
    bool executable = false;
    qint64 order = 0; ///< Its place among the files by modification time, which a build may depend on.
    bool isPrivate = false; ///< Git does not hold it, or it holds a secret. Only the history keeps its content.
};

/// One version of a project, as a result keeps it.
struct Snapshot {
    Commit commit;
    QString definition;
    std::vector<StoredFile> files;
};

/// Enough to tell that a target's `env`, `setup` or `container` changed, and too little to recover a value.
struct TargetFingerprint {
    QString name;
    Parameters settings;
};

/// A text file that differs from the baseline's. One that a side lacks is empty there.
struct ChangedFile {
    QString path;
    QString before;
    QString after;
};

struct ComparisonSummary {
    QString baseline;
    bool ranAgain = false;
    std::vector<CaseResult> removed;
    std::vector<ChangedFile> changedFiles = {};
    QStringList changedSettings = {}; ///< Changes that the verdicts cannot show: to a target, or to a threshold or check.
};

/// A machine that was rented for a run.
struct Rent {
    QString target;
    QString provider;
    QString instance;
    double dollarsPerHour = 0;
    double seconds = 0;
    QString problem; ///< Set if it may still be running.

    double dollars() const { return dollarsPerHour * seconds / 3600; }
};

/// One of `count` parts of a run, counted from 1.
struct Shard {
    int index = 1;
    int count = 1;
    QString plan = {}; ///< The same in all parts that divided the same cases.
};

struct Run {
    QString id;
    QDateTime started;
    QString project;
    Commit commit;
    quint32 seed = 0; ///< Of the order of processes and cases.
    bool allowsSkipped = false;
    bool allowsInconclusive = false;
    bool interrupted = false;
    std::vector<CaseResult> results;
    std::optional<ComparisonSummary> comparison;
    std::optional<Shard> shard;
    std::vector<Rent> rents;
    QString command; ///< A command line that repeats it.
    QString definition;
    std::vector<StoredFile> files;
    std::vector<TargetFingerprint> targets;
    std::vector<Snapshot> earlier; ///< In a baseline, for the rows that it kept when others were replaced.
    QString referenceGpu; ///< The one that the others' speeds are given against; by default the first.
    QStringList sideBySide; ///< The runs that it was put together from, if it is not one of its own.
    std::shared_ptr<const Tuning> tuning;
    std::shared_ptr<const Bisection> bisection;

    /// It comes from `tune` or `bisect`, and its rows only back that answer.
    bool isSearch() const { return tuning || bisection; }
    /// Its own, and then the earlier ones.
    std::vector<Snapshot> snapshots() const;
};

} // namespace gpuci
