#include "app/commands/commands.h"
#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/terminal_prompter.h"
#include "core/engine/probe.h"

#include <future>

namespace gpuci::commands {
namespace {

using console::Tone;

QString addressOf(const Target& target)
{
    const remote::SshAddress& address = target.address;
    return (address.user.isEmpty() ? "" : address.user + '@') + address.host + (address.port ? text(":{}", *address.port) : "");
}

QString hopsOf(const Target& target)
{
    QStringList hops;
    if (target.slurm)
        hops << ("Slurm " + target.slurm->partition).trimmed();
    if (target.container)
        hops << target.container->image;
    return hops.join(", ");
}

std::set<Backend> backendsOf(const Project& project)
{
    std::set<Backend> backends;
    for (const Benchmark& benchmark : project.benchmarks)
        for (const Variant& variant : benchmark.variants)
            backends.insert(variant.backend);
    return backends;
}

} // namespace

ExitCode targets(const Options& options)
{
    Project project = openProject(options.selection.config);
    console::Table table({"Name", "Provider", "Address", "Through", "GPU", "Device", "Tags"});
    for (const Target& target : knownTargets(project))
        table.add({{target.name}, {providerName(target.provider)}, {addressOf(target)}, {hopsOf(target)}, {target.gpu}, {target.device},
            {target.tags.join(", ")}});
    console::warn(project.warnings);
    table.print();
    return ExitCode::Passed;
}

ExitCode check(const Options& options)
{
    Project project = openProject(options.selection.config);
    const std::vector<Target> chosen = selectTargets(project, options.selection.targets);
    console::warn(project.warnings);
    TerminalPrompter prompter;
    std::vector<std::future<std::vector<ProbeStep>>> probes;
    probes.reserve(chosen.size());
    for (const Target& target : chosen)
        probes.push_back(std::async(std::launch::async, [&, stop = interruption()] {
            return probe(target, backendsOf(project), prompter, options.settings.acceptNewHostKeys, stop,
                [&](const QString& activity) { console::note(text("[{}] {}", target.name, activity)); });
        }));

    size_t failed = 0;
    for (size_t i = 0; i < chosen.size(); ++i) {
        const std::vector<ProbeStep> steps = probes[i].get();
        console::say(chosen[i].name);
        for (const ProbeStep& step : steps) {
            const auto state = static_cast<size_t>(step.state);
            console::say(text("  {:<6}  {}{}", std::array{"ok", "FAILED", "absent"}[state], step.name,
                             step.detail.isEmpty() ? "" : ": " + step.detail),
                std::array{Tone::Plain, Tone::Bad, Tone::Faint}[state]);
        }
        failed += std::ranges::count(steps, ProbeStep::State::Failed, &ProbeStep::state) > 0 ? 1 : 0;
    }
    console::say(text("\n{} of {} ready", chosen.size() - failed, chosen.size()), failed > 0 ? Tone::Bad : Tone::Good);
    return failed > 0 ? ExitCode::Failed : ExitCode::Passed;
}

} // namespace gpuci::commands
