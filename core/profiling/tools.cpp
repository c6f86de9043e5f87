#include "core/profiling/tools.h"

#include "core/engine/fetched.h"
#include "core/profiling/counters.h"
#include "core/profiling/findings.h"
#include "kernels/harness/schedule_format.h"

namespace gpuci {
namespace {

/// A kernel runs far more slowly under a tool.
constexpr double timeoutsForTool = 10;

struct ToolRun {
    bool found = true;
    int status = 0;
    std::map<QString, QByteArray> files;

    bool timedOut() const { return status == 124; }
    QString words(const QString& file) const { return files.contains(file) ? QString::fromUtf8(files.at(file)).trimmed() : QString(); }
    QString allWords() const { return (words("log").right(2000) + '\n' + words("output").right(2000)).trimmed(); }
};

/// `function` is one of tools.sh, and `options` are sh words for its tool.
ToolRun runUnder(const QString& function, const QString& options, const Trial& trial, Bench& bench)
{
    harness::Case watched = trial.scheduled;
    watched.watched = true;
    watched.check.reset();
    const harness::Schedule schedule{bench.station.device.uuid.toStdString(), bench.support.toStdString(), {watched}};
    const bool program = trial.runner == Trial::Runner::TimedBlocks;
    const double seconds = std::ceil(timeoutsForTool * trial.timeout);
    bench.job.queue(harnessSetup(bench.station) + leasing(bench.station, false)
            + text("export GPUCI_SCHEDULE=\"$job/schedule.watched\"\n{} {:.0f} {} {} {}\nrelease_leases", function, seconds,
                program ? "start_in_home" : "env", options,
                program ? text("\"$job/{}\"", trial.program) : R"("$cache/$harness/harness" once schedule.watched)"),
        {{"schedule.watched", QByteArray::fromStdString(harness::writeSchedule(schedule))}});

    ToolRun run;
    const auto hear = [&](const QString& key, const QString& value) {
        if (key == "waiting")
            bench.outlet.waiting(value);
        else if (key == "no-tool")
            run.found = false;
        else if (key == "exit")
            run.status = value.toInt();
    };
    bench.job.finish({.fact = hear, .file = [&](const QString& name, const QByteArray& piece) { run.files[name] += piece; }, .record = {}},
        std::chrono::seconds(static_cast<qint64>(seconds) + 300));
    return run;
}

/// The trial's files, as the user's compiler messages name them.
QStringList shownFiles(const Trial& trial)
{
    const Sources& sources = trial.side->payload.sources(*trial.planned.variant);
    QStringList paths;
    for (const remote::File& file : sources.parcel.files()) {
        const QString fromProject = QDir('/' + sources.root).relativeFilePath('/' + file.path);
        paths << QDir::current().relativeFilePath(trial.side->project.folder.absoluteFilePath(fromProject));
    }
    return paths;
}

void sanitize(Trial& trial, Bench& bench)
{
    if (bench.station.backend != Backend::Cuda) {
        trial.result.warnings << "it was not sanitized: compute-sanitizer checks only CUDA kernels";
        return;
    }
    // Without padding, a write past one buffer could land in the next. Libraries try calls that may fail.
    for (const auto& [tool, options] : {std::pair{"memcheck", "--padding 4096 --report-api-errors no"}, {"racecheck", ""}}) {
        bench.outlet.progress(text("running {} on {}", tool, trial.result.label()));
        const ToolRun run = runUnder("sanitize", text("--tool {} {}", tool, options), trial, bench);
        const QStringList findings = readFindings(tool, run.words("log"), shownFiles(trial));
        if (!run.found)
            trial.end(Status::RuntimeError,
                "it cannot be sanitized: the host has no compute-sanitizer. Install it with the CUDA toolkit, or give the target "
                "COMPUTE_SANITIZER in its env.");
        else if (!findings.isEmpty())
            trial.end(Status::RuntimeError, findings.join('\n'));
        else if (run.timedOut())
            trial.end(Status::Timeout,
                text("{} did not finish in {} times its timeout. Raise timeout, or choose a smaller case.", tool, timeoutsForTool));
        else if (run.status != 0 || !isCleanReport(run.words("log")))
            trial.end(Status::RuntimeError, text("{} could not check it:\n{}", tool, run.allWords()));
        if (!trial.alive())
            return;
    }
    trial.result.sanitized = true;
}

QString whyNoCounters(const ToolRun& run)
{
    if (!run.found)
        return "the host has no Nsight Compute (ncu). Install it, or give the target NCU in its env.";
    if (run.allWords().contains("ERR_NVGPUCTRPERM"))
        return "this user may not read the GPU's counters. Log in as root, or have the nvidia module loaded with "
               "NVreg_RestrictProfilingToAdminUsers=0. A container also needs --cap-add SYS_ADMIN.";
    if (run.timedOut())
        return text("Nsight Compute did not finish in {} times its timeout. Raise timeout, or choose a smaller case.", timeoutsForTool);
    return "Nsight Compute read no counters: " + (run.allWords() + '\n' + run.words("counters").left(500)).trimmed();
}

void profile(Trial& trial, const QString& reportName, Bench& bench, const Settings& settings)
{
    if (bench.station.backend != Backend::Cuda) {
        trial.result.profile.emplace().problem = "Nsight Compute reads only CUDA kernels, so there are no counters.";
        return;
    }
    bench.outlet.progress("profiling " + trial.result.label());
    ToolRun run = runUnder("profile",
        text("--set full --metrics {} --launch-count {} --cache-control {} --import-source yes --source-folders \"$cache/{}\"",
            extraCounters().join(','), mostProfiledLaunches, trial.scheduled.cold ? "all" : "none",
            trial.side->payload.sources(*trial.planned.variant).parcel.name()),
        trial, bench);
    trial.profiles = readCounters(run.words("counters"));
    trial.result.profile.emplace().problem = trial.profiles.empty()
        ? whyNoCounters(run)
        : text("only the first {} launches in timed blocks are profiled.", mostProfiledLaunches);
    if (trial.profiles.empty())
        return;
    Fetched fetched(artifactFolder(trial, settings).path());
    fetched.add(reportName, run.files["report"]);
    const QString report = fetched.finish().value(0);
    for (Profile& each : trial.profiles)
        each.report = report;
    trial.result.warnings << fetched.problems();
}

} // namespace

void runTools(Bench& bench, const std::vector<Trial*>& trials, const Request& request)
{
    for (Trial* trial : trials) {
        const bool candidate = trial->side == request.candidate.get();
        if (request.settings.sanitize && candidate && trial->alive())
            sanitize(*trial, bench);
        if (request.settings.profile && trial->alive())
            profile(*trial, candidate ? "profile.ncu-rep" : "baseline.ncu-rep", bench, request.settings);
    }
}

} // namespace gpuci
