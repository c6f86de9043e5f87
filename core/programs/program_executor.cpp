#include "core/programs/program_executor.h"

#include "core/analysis/timeline.h"
#include "core/host/host_api.h"
#include "core/programs/artifacts.h"
#include "core/programs/output/rows.h"
#include "core/project/shell_script.h"

#include <fmt/ranges.h>

namespace gpuci {
namespace {

constexpr size_t mostCasesInBatch = 16;
constexpr qint64 quickBatchMilliseconds = 1000;

bool wantsMore(const CaseRun* run)
{
    return run->active() && run->processes < run->wanted;
}

const remote::File* goldenOf(const CaseRun& run)
{
    const QString& golden = programOf(run).check.golden;
    return golden.isEmpty() ? nullptr : run.snapshot->payload.file(fillIn(golden, valuesOf(run)));
}

void describe(CaseRun& run)
{
    static const QRegularExpression product(R"(/CMakeCache\.txt$)");
    const ProgramSpec& program = programOf(run);
    const Sources* sources = run.snapshot->payload.findSources(run.variant());
    CaseResult& result = run.result;
    QStringList source{sources != nullptr ? "files-" + sources->bundle.hash() : "", program.build.step.command,
        gpuci::describe(program.run.env), run.entry};
    source.removeAll("");
    result.code.sourceHash = remote::contentHash(source.join('\n').toUtf8());
    result.code.flags = program.build.step.command;
    if (program.metrics.size() == 1 && !program.metrics.front().pattern)
        result.timer = "wall";
    if (sources != nullptr && !program.build.step.command.isEmpty()) {
        const std::vector<remote::File>& files = sources->bundle.files();
        const auto built = std::ranges::find_if(files, [](const remote::File& file) { return file.path.contains(product); });
        if (built != files.end())
            result.warnings << text("{} comes from a build here, and the host's build may take it for current. Add it to .gitignore.",
                built->path.mid(sources->root.size() + 1));
    }

    QStringList written = writtenFiles(program, valuesOf(run));
    if (!program.results.isEmpty())
        written << fillIn(program.results, valuesOf(run));
    for (const QString& path : written)
        if (run.active() && !isInside(path, program.build))
            run.end(Status::RuntimeError, text("with this case's values, the file {} lies outside the program's folder", path));
}

std::vector<int> goodCodes(const ProgramSpec& program)
{
    return program.check.exitCodes.empty() ? std::vector{0} : program.check.exitCodes;
}

bool isJudged(const ProgramSpec& program)
{
    return !program.results.isEmpty() || std::ranges::any_of(program.metrics, [](const MetricSpec& spec) { return !spec.metric.counter; });
}

} // namespace

ProgramExecutor::ProgramExecutor(DeviceContext& context)
    : m_context(context)
    , m_workspaces(context)
{
}

void ProgramExecutor::prepare(CaseRuns& runs)
{
    for (CaseRun& run : runs) {
        run.entry = run.variant().entry;
        m_numbers[&run] = m_context.host.newCaseNumber();
        if (!m_context.settings.compileFor)
            describe(run);
        else if (run.isCandidate() || run.active())
            run.end(Status::Skipped, "a program has nothing to compile");
    }
}

void ProgramExecutor::start(std::span<CaseRun* const> runs)
{
    for (CaseRun* run : runs) {
        if (!run->isCandidate())
            continue;
        const ProgramSpec& program = programOf(*run);
        run->wanted = program.measure ? run->wanted : 1;
        run->result.check = program.check.any() ? CheckState::Passed : CheckState::Unchecked; // a row that fails loses it
        if (run->active() && !program.check.golden.isEmpty() && goldenOf(*run) == nullptr)
            run->end(Status::RuntimeError,
                program.check.where.describe(
                    text("cannot find {}. Paths lead from the project file's folder.", fillIn(program.check.golden, valuesOf(*run)))));
        if (run->baseline == nullptr || run->baseline->executor != this)
            continue;
        if (!isJudged(program) || !isJudged(programOf(*run->baseline)))
            run->baseline->end(Status::Skipped, {});
        else if (run->variant().files.isEmpty() && run->result.code.sourceHash == run->baseline->result.code.sourceHash)
            run->result.warnings
                << "it sends no files, so both sides ran what is on the host now. Use --stored to compare with the saved numbers.";
    }
}

void ProgramExecutor::run(std::span<const Process> processes, const Changed& changed)
{
    QElapsedTimer clock;
    clock.start();
    std::vector<CaseRun*> runs;
    for (const Process& process : processes)
        runs.push_back(process.front());
    build(runs, changed);
    for (CaseRun* run : runs)
        if (m_context.settings.profile && wantsMore(run) && !run->result.profile)
            trace(*run);
    for (size_t next = 0; next < runs.size();)
        next = wantsMore(runs[next]) ? runTask(runs, next, changed) : next + 1;
    m_context.host.releaseLeases();
    // Quick programs share the cost of the lease; a slow one gives it up after each case.
    m_casesInBatch = clock.hasExpired(quickBatchMilliseconds) ? 1 : std::min(4 * m_casesInBatch, mostCasesInBatch);
}

void ProgramExecutor::finish()
{
    for (const CaseRun* warned : m_workspaces.cleanUp())
        if (warned->isCandidate())
            m_context.observer.finished(*warned);
}

void ProgramExecutor::build(std::vector<CaseRun*> runs, const Changed& changed)
{
    // The candidate's go first: if one does not build, its baseline need not.
    std::ranges::stable_partition(runs, &CaseRun::isCandidate);
    for (CaseRun* run : runs) {
        if (!wantsMore(run))
            continue;
        const Workspace& workspace = m_workspaces.prepare(*run);
        run->result.compileSeconds = workspace.buildSeconds;
        if (workspace.status != Status::Pass) {
            run->end(workspace.status, withLog(workspace.problem, workspace.log.lastLines()));
            afterFailure(*run, workspace.log);
            changed(*run);
        }
    }
}

void ProgramExecutor::trace(CaseRun& run)
{
    Profile& profile = run.result.profile.emplace();
    profile.problem = "they are read for kernels, calls and Python functions, not for whole programs.";
    m_context.observer.progress("tracing " + run.result.label());
    addTimeline(profile, m_context.host.traceProgram(m_context.device, orderFor(run)));
}

/// True if we must wait for this result: to fetch artifacts, or for --fail-fast.
bool ProgramExecutor::mustPauseAfter(const CaseRun& run) const
{
    return m_context.settings.failFast || !programOf(run).artifacts.isEmpty();
}

ProgramRun ProgramExecutor::orderFor(const CaseRun& run) const
{
    const ProgramSpec& program = programOf(run);
    const Parameters values = valuesOf(run);
    const auto isWall = [](const MetricSpec& spec) { return !spec.pattern; };
    const auto readsLog = [](const MetricSpec& spec) { return spec.pattern && spec.file.isEmpty(); };
    const bool errorsApart =
        std::ranges::any_of(program.metrics, readsLog) || !program.check.golden.isEmpty() || !program.check.forbidden.empty();
    return {m_numbers.at(&run), commandOf(program.run, values, run), m_workspaces.of(run).folder, goodCodes(program), errorsApart,
        std::ranges::any_of(program.metrics, isWall), writtenFiles(program, values), fillIn(program.results, values)};
}

/// Runs as many as the host gets through in about a second, and says where to go on.
size_t ProgramExecutor::runTask(const std::vector<CaseRun*>& runs, size_t first, const Changed& changed)
{
    std::vector<ProgramRun> orders;
    std::vector<size_t> positions;
    size_t end = first;
    for (; end < runs.size() && (positions.empty() || !mustPauseAfter(*runs[positions.back()])); ++end) {
        if (wantsMore(runs[end])) {
            orders.push_back(orderFor(*runs[end]));
            positions.push_back(end);
        }
    }

    size_t next = first + 1;
    Current current;
    std::vector<Current> failed; // fetching their files takes a task of its own
    ProgramListener listener;
    listener.started = [&](size_t order) {
        next = positions.at(order) + 1;
        current = begin(*runs[positions[order]]);
    };
    listener.piece = [&](const QString& stream, const QByteArray& piece) {
        if (current.inspection)
            current.inspection->add(stream, piece);
    };
    listener.streamEnded = [&](const QString& stream) {
        if (current.inspection)
            current.inspection->complete(stream);
    };
    const auto report = [&](const Current& done) {
        if (done.run->result.failed())
            afterFailure(*done.run, done.inspection->log());
        changed(*done.run);
    };
    listener.ended = [&](const StepExit& exit, double wallSeconds, int foreignProcesses) {
        Current done = std::exchange(current, {});
        if (done.run == nullptr)
            return;
        conclude(done, exit, wallSeconds, foreignProcesses);
        if (done.run->result.failed() && mustPauseAfter(*done.run))
            failed.push_back(std::move(done));
        else
            report(done);
    };
    m_context.host.runPrograms(m_context.device, orders, end == runs.size(), listener);
    std::ranges::for_each(failed, report);
    return next;
}

ProgramExecutor::Current ProgramExecutor::begin(CaseRun& run)
{
    ++m_context.processesRun;
    if (!wantsMore(&run))
        return {}; // it ended here while the host went on
    const ProgramSpec& program = programOf(run);
    m_context.observer.progress((program.measure ? "measuring " : "testing ") + run.result.label());
    Current current{&run,
        std::make_unique<Inspection>(
            program, valuesOf(run), run.isChecked() ? &program.check : nullptr, run.isChecked() ? goldenOf(run) : nullptr)};
    current.clock.start();
    return current;
}

void ProgramExecutor::conclude(const Current& current, const StepExit& exit, double wallSeconds, int foreignProcesses)
{
    CaseRun& run = *current.run;
    const ProgramSpec& program = programOf(run);
    const QString lines = current.inspection->log().lastLines();
    const auto endedWith = [&](const std::vector<int>& codes) {
        return std::ranges::any_of(codes, [&](int code) { return exit.is(code); });
    };
    run.spend(current.clock);
    // A program that has run cannot then be one that does not run here.
    if (run.processes == 0 && endedWith(program.skipCodes)) {
        run.end(Status::Skipped, withLog(exit.describe("it", run.timeout), lines.section('\n', -3)));
        return;
    }
    if (!endedWith(goodCodes(program))) {
        QString problem = exit.describe("the program", run.timeout);
        if (exit.failure() == Status::RuntimeError && !program.check.exitCodes.empty())
            problem += text(", but its check wants {}", fmt::join(program.check.exitCodes, " or "));
        else if (exit.is(1) && simpleCommands(program.run.command).size() > 1)
            problem += " (any command in run counts; add `|| true` to one that may fail)";
        run.end(exit.failure(), withLog(problem, lines));
        return;
    }

    ProcessOutput output = current.inspection->finish(wallSeconds);
    Conditions conditions;
    conditions.order = m_context.processesRun;
    conditions.foreignProcesses = foreignProcesses;
    if (output.status != Status::Pass)
        run.end(output.status, withLog(output.problem, lines));
    else if (const QString problem = addOutput(run, std::move(output), conditions); !problem.isEmpty())
        run.end(Status::RuntimeError, withLog(problem, lines));
    else if (run.processes == 1 && !lines.isEmpty())
        m_context.observer.log(lines);
    if (run.processes == 1 && wantsMore(&run))
        m_context.observer.firstResult(run);
}

void ProgramExecutor::afterFailure(CaseRun& run, const KeptLog& log)
{
    if (!run.isCandidate())
        return;
    saveArtifacts(run, m_workspaces.of(run), log, m_context);
    if (m_context.settings.failFast && run.result.failsRun())
        m_workspaces.cleanUp(); // the job ends as soon as the failure is reported
}

} // namespace gpuci
