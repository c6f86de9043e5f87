#include "views/machines/machine.h"

namespace gpuci::views {
namespace {

const ProbeStep* firstFailure(const std::vector<ProbeStep>& steps)
{
    const auto found = std::ranges::find(steps, ProbeStep::State::Failed, &ProbeStep::state);
    return found == steps.end() ? nullptr : &*found;
}

std::vector<ProbeStep> devicesIn(std::vector<ProbeStep> steps)
{
    std::erase_if(steps, [](const ProbeStep& step) { return step.state != ProbeStep::State::Passed || !step.name.endsWith(" device"); });
    return steps;
}

QString paragraph(const QString& lead, const QString& words, Tone tone, const QPalette& palette)
{
    return text("<p style='margin: 0 0 3px 0; white-space: pre-wrap'><b style='color: {}'>{}</b>{}</p>", toneColour(tone, palette).name(),
        lead.toHtmlEscaped(), words.toHtmlEscaped());
}

} // namespace

QString detailsOf(const Machine& machine, const QPalette& palette)
{
    using State = ProbeStep::State;
    QString html = paragraph(machine.target.name, text(": {}", machine.place()), Tone::Plain, palette);
    if (!machine.advice().isEmpty())
        html += paragraph({}, machine.advice(), Tone::Plain, palette);
    for (const auto& [state, tone] : {std::pair{State::Failed, Tone::Bad}, {State::Passed, Tone::Good}, {State::Absent, Tone::Faint}})
        for (const ProbeStep& step : machine.steps)
            if (step.state == state && !step.detail.isEmpty())
                html += paragraph(text("{} {}: ", toneSign(tone), step.name), step.detail, tone, palette);
    return html;
}

Machine::State Machine::state() const
{
    switch (probe) {
    case Probe::None: return {"Not checked", Tone::Faint, "unknown"};
    case Probe::Running: return {"Checking…", Tone::Faint, "busy"};
    case Probe::Unanswered: return {"Needs you", Tone::Doubtful, "warning"};
    case Probe::Done: break;
    }
    if (const ProbeStep* failure = firstFailure(steps)) {
        static const QMap<QString, QString> words{
            {"name", "Unknown host"}, {"route", "Unreachable"}, {"key", "Key refused"}, {"login", "Login failed"}};
        return {words.value(failure->name, "Not ready"), Tone::Bad, "bad"};
    }
    if (devicesIn(steps).empty() && !target.order)
        return {"No GPU", Tone::Doubtful, "warning"};
    return {"Ready", Tone::Good, "good"};
}

QString Machine::summary() const
{
    if (probe == Probe::Running && !activity.isEmpty())
        return activity;
    if (probe == Probe::Unanswered)
        return "Choose Check to log in";
    if (const ProbeStep* failure = firstFailure(steps))
        return failure->detail.section('\n', 0, 0);
    QStringList names;
    QStringList backends;
    for (const ProbeStep& step : devicesIn(steps)) {
        const QString backend = step.name.section(' ', 0, 0);
        // One card can show under several back ends.
        if (backends.isEmpty() || backends.first() == backend)
            names << step.detail.left(step.detail.lastIndexOf(" ("));
        backends << backend;
    }
    backends.removeDuplicates();
    if (names.isEmpty())
        return target.gpu.isEmpty() ? place() : text("{} · {}", target.gpu, place());
    const bool alike = names.size() > 1 && names.count(names.first()) == names.size();
    return text("{} · {}", backends.join(", "), alike ? text("{} × {}", names.size(), names.first()) : names.join(", "));
}

std::optional<std::set<Backend>> Machine::backends() const
{
    if (probe != Probe::Done || target.order || firstFailure(steps) != nullptr)
        return std::nullopt;
    std::set<Backend> found{Backend::None};
    for (const Backend backend : deviceBackends())
        for (const ProbeStep& step : steps)
            if (step.state == ProbeStep::State::Passed
                && step.name == traitsOf(backend).title + (traitsOf(backend).interpreted ? " interpreter" : " device"))
                found.insert(backend);
    return found;
}

QString Machine::place() const
{
    const remote::SshAddress& address = target.address;
    QString words = target.provider == Provider::Local ? "this computer" : "rented from " + providerName(target.provider);
    if (target.provider == Provider::Ssh)
        words = (address.user.isEmpty() ? "" : address.user + '@') + address.host + (address.port ? text(":{}", *address.port) : "");
    return words + (target.slurm ? ", through Slurm" : "") + (target.container ? ", in " + target.container->image : "");
}

QString Machine::advice() const
{
    if (probe == Probe::Unanswered)
        return "It asks for a decision on its host key, a passphrase or a password. Choose Check to answer.";
    if (probe != Probe::None)
        return {};
    if (target.order)
        return "Check tests the API key and what is on offer, and rents nothing.";
    if (target.slurm)
        return "Check submits a short job, to look at a compute node.";
    return origin == Origin::Project ? "A project's machines are left alone until you choose Check or Run."
                                     : "It is probed once the run has ended.";
}

QString Machine::route() const
{
    const remote::SshAddress& address = target.address;
    QStringList parts{QString::number(static_cast<int>(origin)), place(), address.keyFile, address.knownHostsFile, address.configFile,
        target.device, target.environment.setup, target.order ? target.gpu : QString()};
    for (const auto& [name, value] : target.environment.variables)
        parts << name << value;
    if (target.container)
        parts << target.container->options;
    if (target.slurm)
        parts << target.slurm->partition << target.slurm->gres << target.slurm->constraint;
    return parts.join('\n');
}

} // namespace gpuci::views
