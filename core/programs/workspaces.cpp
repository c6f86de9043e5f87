#include "core/programs/workspaces.h"

#include "core/host/host_api.h"

namespace gpuci {
namespace {

/// Unlike identity(), it tells 1 from 1.0, as a shell does.
QStringList spelt(const Parameters& parameters)
{
    QStringList words{QString::number(parameters.size())};
    for (const auto& [name, value] : parameters)
        words << name << value;
    return words;
}

} // namespace

const Workspace& Workspaces::prepare(CaseRun& run)
{
    if (m_ofRun.contains(&run))
        return of(run);
    const BuildSpec& spec = programOf(run).build;
    const Payload& payload = run.snapshot->payload;
    const FolderContent content{payload.findSources(run.variant()), spec.data, spec.links};
    QStringList key = QStringList{content.sources != nullptr ? content.sources->bundle.name() : ""} + spelt(spec.data) + spelt(spec.links);
    std::optional<Command> build;
    if (!spec.step.command.isEmpty()) {
        const MatrixUse& use = m_uses.try_emplace(&run.variant(), run.variant(), payload).first->second;
        Parameters values = valuesOf(run);
        std::erase_if(values, [&](const Parameter& value) { return !use.reachesBuild(value.name); });
        build = commandOf(spec.step, values, run);
        key << build->script << spelt(build->env);
    }
    // A command that comes with nothing gets an empty folder of its own.
    if (content.sources == nullptr && !build && spec.data.empty()) {
        key = QStringList{m_context.host.makeEmptyFolder()};
        m_workspaces[key] = {key.first()};
    } else if (!m_workspaces.contains(key)) {
        m_workspaces[key] = make(run, content, build);
    }
    if (!programOf(run).cleanup.command.isEmpty())
        m_toClean.push_back(&run);
    return *(m_ofRun[&run] = &m_workspaces[key]);
}

Workspace Workspaces::make(const CaseRun& run, const FolderContent& content, const std::optional<Command>& build) const
{
    m_context.observer.progress((build ? "building " : "sending ") + run.result.benchmark);
    StepReply reply = m_context.host.makeFolder(m_context.device, content, build);
    if (!reply.problem.isEmpty())
        return {reply.folder, Status::RuntimeError, reply.problem};
    if (!reply.exit.is(0))
        return {reply.folder, reply.exit.failure() == Status::Timeout ? Status::Timeout : Status::CompileError,
            reply.exit.describe("the build", build->seconds, "build_timeout"), std::move(reply.log)};
    if (const QString lines = reply.log.lastLines(); !lines.isEmpty())
        m_context.observer.log(lines);
    return {.folder = reply.folder, .buildSeconds = build ? std::optional(reply.seconds) : std::nullopt};
}

std::vector<CaseRun*> Workspaces::cleanUp()
{
    std::map<QStringList, QString> warnings; // by folder and command
    std::vector<CaseRun*> warned;
    for (CaseRun* run : std::exchange(m_toClean, {})) {
        // With only the matrix values that it names, so that cases can share it. It goes on after a command that fails.
        const Step& step = programOf(*run).cleanup;
        Parameters values = valuesOf(*run);
        std::erase_if(
            values, [&](const Parameter& each) { return !step.command.contains(QRegularExpression(text(R"(\$\{{?{}\b)", each.name))); });
        Command command = commandOf(step, values, *run);
        command.strict = false;
        const auto [entry, isNew] = warnings.try_emplace(QStringList{of(*run).folder, command.script} + spelt(command.env));
        if (isNew) {
            m_context.observer.progress("cleaning up after " + run->result.benchmark);
            if (const StepReply reply = m_context.host.runStep(m_context.device, command, of(*run).folder); !reply.exit.is(0))
                entry->second = withLog(reply.exit.describe("the clean-up", command.seconds, "cleanup_timeout"), reply.log.lastLines());
        }
        if (entry->second.isEmpty())
            continue;
        run->result.warnings << entry->second;
        for (CaseResult& row : run->rows)
            row.warnings << entry->second;
        warned.push_back(run);
    }
    return warned;
}

} // namespace gpuci
