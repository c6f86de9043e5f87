#include "core/kernels/tools.h"

#include "core/analysis/hot_lines.h"
#include "core/executor/fetched.h"
#include "core/kernels/profiling/counters.h"
#include "core/kernels/profiling/sanitizer_log.h"
#include "core/plan/work_tree.h"

#include <cmath>

namespace gpuci {
namespace {

/// A kernel runs far more slowly under a tool.
constexpr double timeoutsForTool = 10;

ToolReply runUnder(ToolRun::Tool tool, const QStringList& options, const HarnessCase& timed, const HarnessCases& cases)
{
    harness::Case once = timed.scheduled;
    once.underTool = true;
    once.check.reset();
    const Sources& sources = timed.run.snapshot->payload.sources(timed.run.variant());
    return cases.context.host.runTool(cases.context.device,
        {tool, options, cases.scheduleOf({once}), timed.program.value_or(QString()), std::ceil(timeoutsForTool * timed.run.timeout),
            tool == ToolRun::Tool::Profiler ? &sources.bundle : nullptr});
}

QString lastWords(const ToolReply& reply)
{
    return (reply.log.right(2000) + '\n' + reply.output.right(2000)).trimmed();
}

/// By their paths from the project's folder.
QMap<QString, const remote::File*> filesOf(const CaseRun& run)
{
    const Sources& sources = run.snapshot->payload.sources(run.variant());
    QMap<QString, const remote::File*> files;
    for (const remote::File& file : sources.bundle.files())
        files[QDir('/' + sources.root).relativeFilePath('/' + file.path)] = &file;
    return files;
}

/// The case's files, as the user's compiler messages name them.
QStringList shownFiles(const CaseRun& run)
{
    QStringList paths = filesOf(run).keys();
    for (QString& path : paths)
        path = QDir::current().relativeFilePath(run.snapshot->project.folder.absoluteFilePath(path));
    return paths;
}

/// A private file's text must not reach a result.
void quoteSource(std::vector<HotLine>& lines, const CaseRun& run)
{
    const QMap<QString, const remote::File*> files = filesOf(run);
    const QSet<QString> withheld = WorkTree(run.snapshot->project.folder).unmanaged(files.keys());
    QHash<QString, QStringList> texts;
    for (HotLine& line : lines) {
        if (!files.contains(line.file) || withheld.contains(line.file))
            continue;
        if (!texts.contains(line.file)) {
            QByteArray content;
            files[line.file]->read([&](const QByteArray& piece) { content += piece; });
            texts[line.file] = QString::fromUtf8(content).split('\n');
        }
        line.source = quotedLine(texts[line.file].value(line.line - 1));
    }
}

/// An autotuner cannot time under a tool, so it chooses in this process before. Gives the number of kernels in a run, or 0.
size_t runBriefly(const HarnessCase& timed, const HarnessCases& cases)
{
    harness::Case brief = timed.scheduled;
    brief.id = cases.context.host.newCaseNumber();
    brief.check.reset();
    brief.regime = harness::Regime::Burst;
    brief.limits.exactRuns = 1;
    brief.limits.exactWarmup = 0;
    brief.timeline = true;
    size_t kernels = 0;
    const auto count = [&](int /*id*/, const SampleRecord& record) {
        if (record.timeline)
            kernels = static_cast<size_t>(std::ranges::count(record.timeline->spans, Span::Kind::Kernel, &Span::kind));
    };
    cases.context.host.runHarness(cases.context.device, {cases.scheduleOf({brief})}, 1, {count});
    return kernels;
}

void sanitize(HarnessCase& timed, const HarnessCases& cases)
{
    CaseRun& run = timed.run;
    if (!traitsNamed(cases.context.device.device.apiName()).usesNvcc) {
        run.result.warnings << "it was not sanitized: compute-sanitizer checks only CUDA kernels";
        return;
    }
    // Without padding, a write past one buffer could land in the next. Libraries try calls that may fail.
    for (const auto& [tool, options] : {std::pair{"memcheck", "--padding 4096 --report-api-errors no"}, {"racecheck", ""}}) {
        cases.context.observer.progress(text("running {} on {}", tool, run.result.label()));
        const ToolReply reply = runUnder(ToolRun::Tool::Sanitizer, text("--tool {} {}", tool, options).trimmed().split(' '), timed, cases);
        const QStringList findings = readFindings(tool, reply.log, shownFiles(run));
        if (!reply.found)
            run.end(Status::RuntimeError,
                "it cannot be sanitized: the host has no compute-sanitizer. Install it with the CUDA toolkit, or give the target "
                "COMPUTE_SANITIZER in its env.");
        else if (!findings.isEmpty())
            run.end(Status::RuntimeError, findings.join('\n'));
        else if (reply.exit.timedOut())
            run.end(Status::Timeout,
                text("{} did not finish in {} times its timeout. Raise timeout, or choose a smaller case.", tool, timeoutsForTool));
        else if (!reply.exit.is(0) || !isCleanReport(reply.log))
            run.end(Status::RuntimeError, text("{} could not check it:\n{}", tool, lastWords(reply)));
        if (!run.active())
            return;
    }
    run.result.sanitized = true;
}

QString whyNoCounters(const ToolReply& reply)
{
    if (!reply.found)
        return "the host has no Nsight Compute (ncu). Install it, or give the target NCU in its env.";
    if (lastWords(reply).contains("ERR_NVGPUCTRPERM"))
        return "this user may not read the GPU's counters. Log in as root, or have the nvidia module loaded with "
               "NVreg_RestrictProfilingToAdminUsers=0. A container also needs --cap-add SYS_ADMIN.";
    if (reply.exit.timedOut())
        return text("Nsight Compute did not finish in {} times its timeout. Raise timeout, or choose a smaller case.", timeoutsForTool);
    return "Nsight Compute failed: " + (lastWords(reply) + '\n' + reply.counters.left(500)).trimmed();
}

ToolReply runProfiler(QStringList options, size_t skipped, size_t launches, const HarnessCase& timed, const HarnessCases& cases)
{
    options << "--launch-skip" << QString::number(skipped) << "--launch-count" << QString::number(launches) << "--cache-control"
            << (timed.scheduled.cold ? "all" : "none");
    return runUnder(ToolRun::Tool::Profiler, options, timed, cases);
}

/// With `onlyLongest`, a quick pass finds that launch first.
void profile(HarnessCase& timed, const HarnessCases& cases, bool onlyLongest)
{
    CaseRun& run = timed.run;
    if (!traitsNamed(cases.context.device.device.apiName()).usesNvcc) {
        run.result.profile.emplace().problem = "Nsight Compute and CUPTI read only CUDA kernels.";
        return;
    }
    cases.context.observer.progress("profiling " + run.result.label());
    const std::vector<double> durations = onlyLongest
        ? readDurations(runProfiler({"--metrics", durationCounter}, 0, mostTimedLaunches, timed, cases).counters)
        : std::vector<double>();
    const auto longest = static_cast<size_t>(std::ranges::max_element(durations) - durations.begin());
    const ToolReply reply = runProfiler(
        {"--set", "full", "--metrics", extraCounters().join(',')}, longest, durations.empty() ? mostProfiledLaunches : 1, timed, cases);
    timed.scheduled.timeline = true;
    const std::vector<LineTable> tables = lineTablesIn(reply.report);
    timed.profiles = readCounters(reply.counters, [&](size_t launch) {
        return readSourcePage(cases.context.host.sourcePage(cases.context.device, launch), tables, filesOf(run).keys());
    });
    run.result.profile.emplace().problem = timed.profiles.empty()
        ? whyNoCounters(reply)
        : text("only the first {} launches in timed blocks are profiled.", mostProfiledLaunches);
    if (timed.profiles.empty())
        return;
    Fetched fetched(artifactFolder(run, cases.context.settings).path());
    fetched.add(run.isCandidate() ? "profile.ncu-rep" : "baseline.ncu-rep", reply.report);
    const QString report = fetched.finish().value(0);
    for (Profile& each : timed.profiles) {
        each.report = report;
        quoteSource(each.lines, run);
        if (!durations.empty()) { // one launch's totals are not the function's
            each.launches = static_cast<int>(durations.size());
            each.bytes = each.flops = std::nullopt;
        }
    }
    run.result.warnings << fetched.problems();
}

} // namespace

void runTools(HarnessCase& timed, const HarnessCases& cases)
{
    const Settings& settings = cases.context.settings;
    using Kind = harness::Launch::Kind;
    const harness::Launch& launch = timed.scheduled.launch;
    const bool countsLaunches = settings.profile && !timed.program && (launch.kind == Kind::Call || launch.kind == Kind::Python);
    const bool mayAutotune = (settings.sanitize || settings.profile) && launch.isPython();
    const size_t kernels =
        (countsLaunches || mayAutotune) && timed.run.active() && cases.context.device.device.gpu ? runBriefly(timed, cases) : 0;
    if (settings.sanitize && timed.run.isCandidate() && timed.run.active())
        sanitize(timed, cases);
    if (settings.profile && timed.run.active())
        profile(timed, cases, countsLaunches && kernels >= mostProfiledLaunches);
}

} // namespace gpuci
