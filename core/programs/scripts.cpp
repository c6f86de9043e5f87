#include "core/programs/scripts.h"

#include "core/programs/inspection.h"
#include "core/programs/strict_shell.h"
#include "remote/shell.h"

#include <cmath>

namespace gpuci {
namespace {

using remote::quote;

QString variablesOf(const Step& step, const Parameters& values)
{
    std::vector<remote::Variable> variables;
    for (const Parameters* list : {&step.env, &values})
        for (const auto& [name, value] : *list)
            variables.push_back({name, value});
    return remote::exports(variables);
}

QStringList goodStatuses(const ProgramSpec& program)
{
    QStringList statuses;
    for (const int code : program.check.exitCodes)
        statuses << QString::number(code);
    return statuses.isEmpty() ? QStringList{"0"} : statuses;
}

/// One word, in which only a leading ~ and variables are the host's to expand.
QString hostPath(const QString& path)
{
    static const QRegularExpression variable(R"(\$\{?([A-Za-z_]\w*)\}?)");
    return quote(path.startsWith("~/") ? "${HOME}" + path.sliced(1) : path).replace(variable, R"('"${\1-\$\1}"')");
}

QString asGlob(QString path)
{
    static const QRegularExpression special(R"(([*?\[]))");
    return path.replace(special, R"([\1])");
}

} // namespace

QString Task::addFile(const QString& commands)
{
    const QByteArray content = commands.toUtf8();
    if (files.empty() || files.back().content != content)
        files.push_back({text("step.{}", files.size()), content});
    return files.back().path;
}

void Task::addStep(const QString& commands, const QString& folder, double seconds)
{
    script += text("run_step {:.0f} {} {} together untimed\ntell exit \"$status\"\n", std::ceil(seconds), addFile(commands), folder);
}

void Task::addRun(const Trial& trial, const QString& folder, size_t number)
{
    const ProgramSpec& program = programOf(trial);
    const Parameters values = valuesOf(trial);
    const auto isWall = [](const MetricSpec& spec) { return !spec.pattern; };
    const auto readsLog = [](const MetricSpec& spec) { return spec.pattern && spec.file.isEmpty(); };
    const bool apart =
        std::ranges::any_of(program.metrics, readsLog) || !program.check.golden.isEmpty() || !program.check.forbidden.empty();

    QStringList stale;
    QString sending;
    for (const QString& file : writtenFiles(program, values)) {
        stale << folder + '/' + file;
        sending += text("send_written {} {}; ", quote("written " + file), quote(stale.last()));
    }
    if (const QString results = fillIn(program.results, values); !results.isEmpty()) {
        stale << folder + '/' + results << folder + '/' + results + "-bin"; // NVBench's samples
        sending += text(
            "send_matching results {} {}; ", folder, quote({asGlob(QDir::cleanPath(results)), asGlob(QDir::cleanPath(results)) + "-bin"}));
    }

    script += text("if begin_run {} {}; then\n", number, trial.scheduled.id);
    if (!stale.isEmpty())
        script += text("rm -rf {}\n", quote(stale));
    script += text("run_step {:.0f} {} {} {} {}\n", std::ceil(trial.timeout), addFile(commandsOf(program.run, values)), folder,
        apart ? "apart" : "together", std::ranges::any_of(program.metrics, isWall) ? "timed" : "untimed");
    script += text(
        "if succeeded {} {}; then {}true; fi\ntell exit \"$status\"\nfi\n", trial.scheduled.id, goodStatuses(program).join(' '), sending);
}

Parameters valuesOf(const Trial& trial)
{
    // Not its scope, where the device's CC would pass for a compiler.
    Parameters values = trial.planned.shown;
    std::erase_if(values, [](const Parameter& parameter) { return parameter.name == "variant"; });
    values.insert(values.end(), trial.planned.hidden.begin(), trial.planned.hidden.end());
    return values;
}

QString commandsOf(const Step& step, const Parameters& values)
{
    return variablesOf(step, values) + strictScript(step.command) + '\n';
}

QString cleanupCommands(const Trial& trial)
{
    const Step& step = programOf(trial).cleanup;
    Parameters values = valuesOf(trial);
    std::erase_if(values,
        [&](const Parameter& parameter) { return !step.command.contains(QRegularExpression(text(R"(\$\{{?{}\b)", parameter.name))); });
    return variablesOf(step, values) + step.command + '\n';
}

QString dataLinks(const BuildSpec& build, const QString& folder)
{
    QString script = text("GPUCI_FOLDER=$job/{}\n", folder);
    for (const auto& [name, path] : build.data)
        script += text("link_data {} {} || exit\n", quote(folder + '/' + name), hostPath(path));
    for (const auto& [name, path] : build.links)
        script += text("link_if_free {} {} || exit\n", quote(folder + '/' + name), quote(path));
    return script;
}

bool endedWell(const ProgramSpec& program, const QString& status)
{
    return goodStatuses(program).contains(status);
}

std::pair<Status, QString> failureOf(const QString& status, const QString& what, double seconds, const QString& key)
{
    if (status == "timeout")
        return {Status::Timeout, overdue(what, seconds, key)};
    if (status == "unheard")
        return {Status::RuntimeError,
            text("{} lost part of its output: its reader was killed, or its errors passed 2 GiB or filled the disk", what)};
    if (status == "lingering")
        return {Status::Timeout,
            text("{} ended, but left a process behind that held its output open for over {} s. Wait for it, or redirect its output.", what,
                seconds)};
    return {Status::RuntimeError, text("{} {}", what, describeExit(status.toInt()))};
}

} // namespace gpuci
