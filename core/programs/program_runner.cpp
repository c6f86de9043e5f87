#include "core/programs/program_runner.h"

#include "core/programs/artifacts.h"
#include "core/programs/rows.h"

#include "core/project/shell_script.h"
#include <fmt/ranges.h>

namespace gpuci {
namespace {

bool wantsMore(const Trial* trial)
{
    return trial->alive() && trial->processes < trial->wanted;
}

const remote::File* goldenOf(const Trial& trial)
{
    const QString& golden = programOf(trial).check.golden;
    return golden.isEmpty() ? nullptr : trial.side->payload.file(fillIn(golden, valuesOf(trial)));
}

void describe(Trial& trial)
{
    static const QRegularExpression product(R"(/CMakeCache\.txt$)");
    const ProgramSpec& program = programOf(trial);
    const Sources* sources = sourcesOf(trial);
    CaseResult& result = trial.result;
    QStringList source{sources != nullptr ? "files-" + sources->parcel.hash() : "", program.build.step.command,
        gpuci::describe(program.run.env), trial.entry};
    source.removeAll("");
    result.code.sourceHash = remote::contentHash(source.join('\n').toUtf8());
    result.code.flags = program.build.step.command;
    if (program.metrics.size() == 1 && !program.metrics.front().pattern)
        result.timer = harness::timerNames.at(static_cast<size_t>(harness::TimerKind::Wall));
    if (sources != nullptr && !program.build.step.command.isEmpty()) {
        const std::vector<remote::File>& files = sources->parcel.files();
        const auto built = std::ranges::find_if(files, [](const remote::File& file) { return file.path.contains(product); });
        if (built != files.end())
            result.warnings << text("{} comes from a build here, and the host's build may take it for current. Add it to .gitignore.",
                built->path.mid(sources->root.size() + 1));
    }

    QStringList written = writtenFiles(program, valuesOf(trial));
    if (!program.results.isEmpty())
        written << fillIn(program.results, valuesOf(trial));
    for (const QString& path : written)
        if (trial.alive() && !isInside(path, program.build))
            trial.end(Status::RuntimeError, text("with this case's values, the file {} lies outside the program's folder", path));
}

} // namespace

ProgramRunner::ProgramRunner(Bench& bench, const Request& request)
    : m_bench(bench)
    , m_request(request)
    , m_workspaces(bench)
{
}

void ProgramRunner::enlist(Trial& candidate, Trial* baseline) const
{
    const ProgramSpec& program = programOf(candidate);
    describe(candidate);
    candidate.wanted = program.measure ? m_request.settings.processes : 1;
    candidate.result.check = program.check.any() ? CheckState::Passed : CheckState::Unchecked; // a row that fails loses it
    if (candidate.alive() && !program.check.golden.isEmpty() && goldenOf(candidate) == nullptr)
        candidate.end(Status::RuntimeError,
            program.check.where.describe(
                text("cannot find {}. Paths lead from the project file's folder.", fillIn(program.check.golden, valuesOf(candidate)))));
    if (baseline == nullptr)
        return;
    describe(*baseline);
    const auto judged = [](const ProgramSpec& each) {
        return !each.results.isEmpty() || std::ranges::any_of(each.metrics, [](const MetricSpec& spec) { return !spec.metric.counter; });
    };
    if (!judged(program) || !judged(programOf(*baseline)))
        baseline->end(Status::Skipped, {});
    else if (sourcesOf(candidate) == nullptr && candidate.result.code.sourceHash == baseline->result.code.sourceHash)
        candidate.result.warnings
            << "it sends no files, so both sides ran what is on the host now. Use --stored to compare with the saved numbers.";
}

void ProgramRunner::run(const std::vector<Trial*>& runs, const Changed& changed)
{
    build(runs, changed);
    for (size_t next = 0; next < runs.size();)
        next = wantsMore(runs[next]) ? runTask(runs, next, changed) : next + 1;
    if (std::exchange(m_leased, false))
        m_bench.job.run("release_leases");
}

std::vector<Trial*> ProgramRunner::cleanUp()
{
    std::vector<Trial*> warned = m_workspaces.cleanUp();
    std::erase_if(warned, [this](const Trial* trial) { return !isCandidate(*trial); });
    return warned;
}

void ProgramRunner::build(const std::vector<Trial*>& runs, const Changed& changed)
{
    // The candidate's go first: if one does not build, its baseline need not.
    std::vector<Trial*> trials = runs;
    std::ranges::stable_partition(trials, [this](const Trial* trial) { return isCandidate(*trial); });
    for (Trial* trial : trials) {
        if (!wantsMore(trial))
            continue;
        const Workspace& workspace = m_workspaces.prepare(*trial);
        trial->result.compileSeconds = workspace.buildSeconds;
        if (workspace.status != Status::Pass) {
            trial->end(workspace.status, withLog(workspace.problem, workspace.log.lastLines()));
            afterFailure(*trial, workspace.log);
            changed(*trial);
        }
    }
}

/// Its folder must stay as a failure left it, or nothing more may run after one.
bool ProgramRunner::mustPauseAfter(const Trial& trial) const
{
    return m_request.settings.failFast || !programOf(trial).artifacts.isEmpty();
}

Task ProgramRunner::taskFor(const std::vector<Trial*>& runs, size_t first, size_t end)
{
    const Station& station = m_bench.station;
    Task task;
    task.script = ". ./harness.sh\nchoose_clock\n" + remote::exports(station.pin) + m_workspaces.takeEmptyFolders();
    if (!std::exchange(m_leased, !station.leases.isEmpty()))
        task.script += leasing(station, true);
    if (station.device.gpu)
        task.script += text("count_gpu_users {}\n", remote::quote(station.device.uuid));
    for (size_t number = first; number < end; ++number)
        if (wantsMore(runs[number]))
            task.addRun(*runs[number], m_workspaces.of(*runs[number]).folder, number);
    if (m_leased && end == runs.size())
        task.script += "release_leases\ntell released\n";
    return task;
}

/// Runs as many as the host gets through in about a second, and says where to go on.
size_t ProgramRunner::runTask(const std::vector<Trial*>& runs, size_t first, const Changed& changed)
{
    size_t end = first + 1;
    double longest = runs[first]->timeout;
    for (; end < runs.size() && !(wantsMore(runs[end - 1]) && mustPauseAfter(*runs[end - 1])); ++end)
        longest = std::max(longest, runs[end]->timeout);
    Task task = taskFor(runs, first, end);
    m_bench.job.queue(task.script, std::move(task.files));

    size_t next = first + 1;
    std::vector<Current> failed; // fetching their files takes a task of its own
    const auto hear = [&](const QString& key, const QString& value) {
        if (key == "waiting") {
            m_bench.outlet.waiting(value);
        } else if (key == "foreign") {
            m_foreign = value.toInt();
        } else if (key == "released") {
            m_leased = false;
        } else if (key == "starting") {
            next = std::max<size_t>(next, value.toULongLong() + 1);
            begin(*runs.at(value.toULongLong()));
        } else if (key == "sent" && m_current.inspection) {
            m_current.inspection->complete(value);
        } else if (key == "clock") {
            m_current.wallSeconds = value.section(' ', 1).toDouble() - value.section(' ', 0, 0).toDouble();
        } else if (key == "exit" && m_current.trial != nullptr) {
            conclude(value);
            Current done = std::exchange(m_current, {});
            if (done.trial->result.failed() && mustPauseAfter(*done.trial)) {
                failed.push_back(std::move(done));
                return;
            }
            if (done.trial->result.failed())
                afterFailure(*done.trial, done.inspection->log());
            changed(*done.trial);
        }
    };
    const auto take = [this](const QString& stream, const QByteArray& piece) {
        if (m_current.inspection)
            m_current.inspection->add(stream, piece);
    };
    m_bench.job.finish({.fact = hear, .file = take, .record = {}}, std::chrono::seconds(static_cast<qint64>(longest) + 120));
    for (const Current& done : failed) {
        afterFailure(*done.trial, done.inspection->log());
        changed(*done.trial);
    }
    return next;
}

void ProgramRunner::begin(Trial& trial)
{
    ++m_bench.processesRun;
    m_current = {};
    if (!wantsMore(&trial))
        return; // it ended here while the host went on
    const ProgramSpec& program = programOf(trial);
    m_bench.outlet.progress((program.measure ? "measuring " : "testing ") + trial.result.label());
    // The baseline is only there to be timed, but it may be wrong on a case that it never had.
    const bool checked = isCandidate(trial) || trial.result.pairing.added;
    m_current = {&trial,
        std::make_unique<Inspection>(program, valuesOf(trial), checked ? &program.check : nullptr, checked ? goldenOf(trial) : nullptr)};
    m_current.clock.start();
}

void ProgramRunner::conclude(const QString& status)
{
    Trial& trial = *m_current.trial;
    const ProgramSpec& program = programOf(trial);
    const QString lines = m_current.inspection->log().lastLines();
    trial.spend(m_current.clock);
    // A program that has run cannot then be one that does not run here.
    if (trial.processes == 0 && status.toInt() != 0 && std::ranges::count(program.skipCodes, status.toInt()) > 0) {
        trial.end(Status::Skipped, withLog("it " + describeExit(status.toInt()), lines.section('\n', -3)));
        return;
    }
    if (!endedWell(program, status)) {
        const auto [kind, problem] = failureOf(status, "the program", trial.timeout, "timeout");
        const bool wanted = kind == Status::RuntimeError && !program.check.exitCodes.empty();
        const bool scripted = status == "1" && simpleCommands(program.run.command).size() > 1;
        const QString hint = wanted ? text(", but its check wants {}", fmt::join(program.check.exitCodes, " or "))
            : scripted              ? " (any command in run counts; add `|| true` to one that may fail)"
                                    : "";
        trial.end(kind, withLog(problem + hint, lines));
        return;
    }

    Findings findings = m_current.inspection->finish(m_current.wallSeconds);
    Conditions conditions;
    conditions.order = m_bench.processesRun;
    conditions.foreignProcesses = m_foreign;
    if (findings.status != Status::Pass)
        trial.end(findings.status, withLog(findings.problem, lines));
    else if (const QString problem = addFindings(trial, std::move(findings), conditions); !problem.isEmpty())
        trial.end(Status::RuntimeError, withLog(problem, lines));
    else if (trial.processes == 1 && !lines.isEmpty())
        m_bench.outlet.log(lines);
}

void ProgramRunner::afterFailure(Trial& trial, const KeptLog& log)
{
    if (!isCandidate(trial))
        return;
    saveArtifacts(trial, m_workspaces.of(trial), log, m_bench, m_request.settings);
    if (m_request.settings.failFast && trial.result.failsRun())
        cleanUp(); // the job ends as soon as the failure is reported
}

} // namespace gpuci
