// The calls of HostApi that build and run programs. Their sh functions are in programs.sh.

#include "core/host/host_api.h"
#include "core/host/spans.h"
#include "core/host/strict_shell.h"

#include <QRegularExpression>
#include <cmath>
#include <fmt/ranges.h>

namespace gpuci {
namespace {

using remote::quote;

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

/// A line that runs the command and sets $status. Its script is added to `files`.
QString stepLine(const Command& command, const QString& folder, bool errorsApart, bool timed, std::vector<remote::File>& files)
{
    std::vector<remote::Variable> variables;
    for (const auto& [name, value] : command.env)
        variables.push_back({name, value});
    const QByteArray script =
        (remote::exports(variables) + (command.strict ? strictScript(command.script) : command.script) + '\n').toUtf8();
    if (files.empty() || files.back().content != script)
        files.push_back({text("step.{}", files.size()), script});
    return text("run_step {:.0f} {} {} {} {}\n", std::ceil(command.seconds), files.back().path, folder, errorsApart ? "apart" : "together",
        timed ? "timed" : "untimed");
}

QString runLines(const ProgramRun& run, size_t number, std::vector<remote::File>& files)
{
    QStringList stale;
    QString sending;
    for (const QString& file : run.written) {
        stale << run.folder + '/' + file;
        sending += text("send_written {} {}; ", quote("written " + file), quote(stale.last()));
    }
    if (!run.results.isEmpty()) {
        const QString glob = asGlob(QDir::cleanPath(run.results));
        stale << run.folder + '/' + run.results << run.folder + '/' + run.results + "-bin"; // NVBench's samples
        sending += text("send_matching results {} {}; ", run.folder, quote({glob, glob + "-bin"}));
    }
    return text("if begin_run {} {}; then\n", number, run.caseNumber) + (stale.isEmpty() ? "" : text("rm -rf {}\n", quote(stale)))
        + stepLine(run.command, run.folder, run.errorsApart, run.timed, files)
        + text("if succeeded {} {}; then {}true; fi\nsend_message exit \"$status\"\nfi\n", run.caseNumber, fmt::join(run.goodCodes, " "),
            sending);
}

} // namespace

QString HostApi::makeEmptyFolder()
{
    return m_emptyFolders.emplace_back(text("work.{}", m_folders++));
}

QString HostApi::programSetup(const HostDevice& device)
{
    return remote::exports(device.pin)
        + (m_emptyFolders.isEmpty() ? "" : text("mkdir {} || exit\n", std::exchange(m_emptyFolders, {}).join(' ')));
}

StepReply HostApi::makeFolder(const HostDevice& device, const FolderContent& content, const std::optional<Command>& build)
{
    QString folder = content.sources != nullptr ? text("work.{}", m_folders++) : makeEmptyFolder();
    QString script;
    if (content.sources != nullptr) {
        deliver(content.sources->bundle);
        // The files keep the order of their modification times, so that make rebuilds what it would here.
        script = text("cp -Rp \"$cache/{}\" {} || exit\n", content.sources->bundle.name(), folder);
        folder += '/' + content.sources->root;
    }
    script += text("GPUCI_FOLDER=$job/{}\n", folder);
    for (const auto& [name, path] : content.data)
        script += text("link_data {} {} || exit\n", quote(folder + '/' + name), hostPath(path));
    for (const auto& [name, path] : content.links)
        script += text("link_if_free {} {} || exit\n", quote(folder + '/' + name), quote(path));
    return step(device, script + (build ? "hold_compiler\n" : ""), build, folder);
}

StepReply HostApi::runStep(const HostDevice& device, const Command& command, const QString& folder)
{
    return step(device, {}, command, folder);
}

StepReply HostApi::step(const HostDevice& device, const QString& script, const std::optional<Command>& command, const QString& folder)
{
    std::vector<remote::File> files;
    const QString running = command
        ? "send_message starting\n" + stepLine(*command, folder, false, false, files) + "send_message exit \"$status\"\nrelease_compiler\n"
        : QString();
    queue(programSetup(device) + script + running, std::move(files));

    StepReply reply{folder};
    QElapsedTimer clock;
    const auto onMessage = [&](const QString& key, const QString& value) {
        if (key == "starting")
            clock.start();
        else if (key == "problem")
            reply.problem = value;
        else if (key == "exit")
            std::tie(reply.exit, reply.seconds) = std::pair(StepExit::parse(value), static_cast<double>(clock.elapsed()) / 1000);
    };
    await({onMessage, [&](const QString& /*name*/, const QByteArray& piece) { reply.log.add(piece); }, {}},
        (command ? command->seconds : 0) + 600, waitingToBuild); // copying 2 GiB can take minutes
    return reply;
}

void HostApi::runPrograms(const HostDevice& device, const std::vector<ProgramRun>& runs, bool last, const ProgramListener& listener)
{
    QString script = "choose_clock\n" + programSetup(device);
    if (!std::exchange(m_leased, !device.leases.isEmpty()))
        script += leasing(device, true);
    if (device.device.gpu)
        script += text("count_gpu_users {}\n", quote(device.device.uuid));
    std::vector<remote::File> files;
    double longest = 0;
    for (size_t number = 0; number < runs.size(); ++number) {
        script += runLines(runs[number], number, files);
        longest = std::max(longest, runs[number].command.seconds);
    }
    queue(script + (m_leased && last ? "release_leases\nsend_message released\n" : ""), std::move(files));

    int foreign = 0;
    double wallSeconds = 0;
    const auto onMessage = [&](const QString& key, const QString& value) {
        if (key == "foreign")
            foreign = value.toInt();
        else if (key == "released")
            m_leased = false;
        else if (key == "starting")
            listener.started(value.toULongLong());
        else if (key == "sent")
            listener.streamEnded(value);
        else if (key == "clock")
            wallSeconds = value.section(' ', 1).toDouble() - value.section(' ', 0, 0).toDouble();
        else if (key == "exit")
            listener.ended(StepExit::parse(value), std::exchange(wallSeconds, 0), foreign);
    };
    await({onMessage, listener.piece, {}}, longest + 120);
}

Timeline HostApi::traceProgram(const HostDevice& device, const ProgramRun& run)
{
    offer(harnessBundle());
    sync();
    deliver(harnessBundle());
    std::vector<remote::File> files;
    const QString step = stepLine(run.command, run.folder, false, false, files);
    queue(programSetup(device) + text("hold_compiler\nbuild_tracer {}\nbuilt=$?\nrelease_compiler\n", harnessBundle().name())
            + "if [ \"$built\" = 0 ]; then\n" + leasing(device, true) + "trace_programs\n" + step
            + "send_message exit \"$status\"\nsend_timelines\nrelease_leases\nfi\n",
        std::move(files));

    QString problem;
    std::map<QString, QByteArray> traces;
    const auto onMessage = [&](const QString& key, const QString& value) {
        const auto isGood = [&](int code) { return StepExit::parse(value).is(code); };
        if (key == "no-compiler")
            problem = "tracing a program needs the CUDA toolkit, and the host has " + value;
        else if (key == "problem")
            problem = "the tracer could not be built: " + value;
        else if (key == "exit" && std::ranges::none_of(run.goodCodes, isGood))
            problem = StepExit::parse(value).describe("traced, the program", run.command.seconds);
    };
    const auto onFile = [&](const QString& name, const QByteArray& piece) {
        if (name.startsWith("timeline."))
            traces[name] += piece;
    };
    await({onMessage, onFile, {}}, run.command.seconds + 300);
    QStringList texts;
    for (const auto& [name, trace] : traces)
        texts << QString::fromUtf8(trace);
    Timeline timeline = problem.isEmpty() ? readSpans(texts) : Timeline{.problem = problem};
    if (problem.isEmpty() && texts.isEmpty())
        timeline.problem = "it did not use CUDA, or ended without running its exit handlers.";
    return timeline;
}

void HostApi::releaseLeases()
{
    if (std::exchange(m_leased, false))
        m_job.run("release_leases");
}

QStringList HostApi::fetch(const QString& folder, const QStringList& globs, const OnPiece& onPiece)
{
    queue(text("send_matching file {} {}\n", folder, quote(globs)));
    QStringList tooLarge;
    const auto onFile = [&](const QString& name, const QByteArray& piece) { onPiece(name.section(' ', 1), piece); };
    const auto onMessage = [&](const QString& key, const QString& value) {
        if (key == "sent")
            onFile(value, {}); // an empty file has no other piece
        else if (key == "too-large")
            tooLarge << value;
    };
    await({onMessage, onFile, {}}, 300);
    return tooLarge;
}

} // namespace gpuci
