#include "core/programs/workspaces.h"

namespace gpuci {

const Sources* sourcesOf(const Trial& trial)
{
    return programOf(trial).build.files.isEmpty() ? nullptr : &trial.side->payload.sources(*trial.planned.variant);
}

Workspaces::Workspaces(Bench& bench)
    : m_bench(bench)
{
}

const Workspace& Workspaces::prepare(Trial& trial)
{
    if (m_ofTrial.contains(&trial))
        return of(trial);
    const BuildSpec& build = programOf(trial).build;
    const Sources* sources = sourcesOf(trial);
    const bool bare = sources == nullptr && build.step.command.isEmpty() && build.data.empty();
    const QString commands = build.step.command.isEmpty() ? QString() : commandsOf(build.step, valuesForBuild(trial));
    // A command that comes with nothing gets an empty folder of its own.
    const QString key = bare ? QString::number(m_workspaces.size())
                             : QStringList{sources != nullptr ? sources->parcel.name() : "", dataLinks(build, {}), commands}.join(QChar(0));
    const auto [entry, isNew] = m_workspaces.try_emplace(key, text("work.{}", m_workspaces.size()));
    if (bare)
        m_emptyFolders << entry->second.folder;
    else if (isNew)
        make(entry->second, trial, commands);
    m_ofTrial[&trial] = &entry->second;
    if (!programOf(trial).cleanup.command.isEmpty())
        m_toClean.push_back(&trial);
    return entry->second;
}

QString Workspaces::takeEmptyFolders()
{
    return m_emptyFolders.isEmpty() ? QString() : text("mkdir {} || exit\n", std::exchange(m_emptyFolders, {}).join(' '));
}

Parameters Workspaces::valuesForBuild(const Trial& trial)
{
    Parameters values = valuesOf(trial);
    const Variant& variant = *trial.planned.variant;
    std::erase_if(values, [&](const Parameter& value) {
        return !m_uses.try_emplace(&variant, variant, trial.side->payload).first->second.reachesBuild(value.name);
    });
    return values;
}

void Workspaces::make(Workspace& workspace, const Trial& trial, const QString& commands)
{
    const BuildSpec& build = programOf(trial).build;
    const double limit = build.step.timeout.value_or(trial.timeout);
    Task task;
    if (const Sources* sources = sourcesOf(trial)) {
        m_bench.outlet.progress("sending " + trial.result.benchmark);
        m_bench.job.deliver(sources->parcel);
        // The files keep the order of their modification times, so that make rebuilds what it would here.
        task.script = text("cp -Rp \"$cache/{}\" {} || exit\n", sources->parcel.name(), workspace.folder);
        workspace.folder += '/' + sources->root;
    } else {
        task.script = text("mkdir {} || exit\n", workspace.folder);
    }
    task.script += dataLinks(build, workspace.folder);
    if (!commands.isEmpty()) {
        m_bench.outlet.progress("building " + trial.result.benchmark);
        task.script += "hold_compiler\ntell starting\n";
        task.addStep(commands, workspace.folder, limit);
        task.script += "release_leases\n";
    }

    StepResult result = perform(std::move(task), limit);
    if (!result.problem.isEmpty()) {
        workspace.status = Status::RuntimeError;
        workspace.problem = result.problem;
    } else if (!commands.isEmpty() && result.status != "0") {
        const auto [status, problem] = failureOf(result.status, "the build", limit, "build_timeout");
        workspace.status = status == Status::Timeout ? status : Status::CompileError;
        workspace.problem = problem;
        workspace.log = std::move(result.log);
    } else if (!commands.isEmpty()) {
        workspace.buildSeconds = result.seconds;
        if (const QString lines = result.log.lastLines(); !lines.isEmpty())
            m_bench.outlet.log(lines);
    }
}

std::vector<Trial*> Workspaces::cleanUp()
{
    std::map<QString, QString> warnings; // by folder and commands
    std::vector<Trial*> warned;
    for (Trial* trial : std::exchange(m_toClean, {})) {
        const Step& step = programOf(*trial).cleanup;
        const QString commands = cleanupCommands(*trial);
        const auto [entry, isNew] = warnings.try_emplace(of(*trial).folder + '\n' + commands);
        if (isNew) {
            m_bench.outlet.progress("cleaning up after " + trial->result.benchmark);
            const double limit = step.timeout.value_or(trial->timeout);
            Task task;
            task.addStep(commands, of(*trial).folder, limit);
            if (const StepResult result = perform(std::move(task), limit); result.status != "0")
                entry->second = withLog(failureOf(result.status, "the clean-up", limit, "cleanup_timeout").second, result.log.lastLines());
        }
        if (entry->second.isEmpty())
            continue;
        trial->result.warnings << entry->second;
        for (CaseResult& row : trial->rows)
            row.warnings << entry->second;
        warned.push_back(trial);
    }
    return warned;
}

Workspaces::StepResult Workspaces::perform(Task task, double seconds)
{
    StepResult result;
    QElapsedTimer clock;
    clock.start();
    const auto hear = [&](const QString& key, const QString& value) {
        if (key == "waiting")
            m_bench.outlet.progress("waiting to build, behind " + value);
        else if (key == "starting")
            clock.restart();
        else if (key == "problem")
            result.problem = value;
        else if (key == "exit")
            std::tie(result.status, result.seconds) = std::pair(value, static_cast<double>(clock.elapsed()) / 1000);
    };
    m_bench.job.queue(". ./harness.sh\n" + remote::exports(m_bench.station.pin) + takeEmptyFolders() + task.script, std::move(task.files));
    m_bench.job.finish(
        {.fact = hear, .file = [&](const QString& /*name*/, const QByteArray& piece) { result.log.add(piece); }, .record = {}},
        std::chrono::seconds(static_cast<qint64>(seconds) + 600)); // copying 2 GiB can take minutes
    return result;
}

} // namespace gpuci
