#include "core/engine/probe.h"

#include "core/engine/renting.h"
#include "core/engine/site.h"

namespace gpuci {
namespace {

/// What it takes to reach the target's work folder, in order.
std::vector<std::pair<remote::Step, QString>> reachSteps(const Target& target)
{
    using remote::Step;
    std::vector<std::pair<Step, QString>> steps;
    if (target.provider != Provider::Local)
        steps = {{Step::Name, "name"}, {Step::Route, "route"}, {Step::Key, "key"}, {Step::Login, "login"}};
    if (target.slurm)
        steps.emplace_back(Step::Scheduler, "Slurm job");
    if (target.container)
        steps.emplace_back(Step::Container, "container");
    steps.emplace_back(Step::Folder, "folder");
    return steps;
}

/// Whether the back end can run.
bool addBackend(std::vector<ProbeStep>& steps, Backend backend, const BackendSurvey& found, const Target& target)
{
    using Found = BackendSurvey::State;
    const auto add = [&](const QString& step, bool passed, const QString& detail) {
        steps.push_back(
            {titleOf(backend) + ' ' + step, passed ? ProbeStep::State::Passed : ProbeStep::State::Absent, passed ? detail : found.problem});
        return passed;
    };
    if (!add("compiler", found.state != Found::NoCompiler && found.state != Found::BrokenHarness, found.compiler)
        || !add("driver", found.state != Found::NoDriver, found.stations.empty() ? "present" : found.stations.front().device.driver))
        return false;
    if (found.state != Found::Ready)
        return add("device", false, {});
    try {
        for (const Station& station : found.chosen(target.device))
            add("device", true, text("{} ({})", station.device.name, station.device.gpu ? station.device.uuid : "a CPU, not a GPU"));
        return true;
    } catch (const InputError& error) {
        steps.push_back({titleOf(backend) + " device", ProbeStep::State::Absent, error.what()});
        return false;
    }
}

} // namespace

std::vector<ProbeStep> probe(const Target& target, const std::set<Backend>& needed, remote::Prompter& prompter, bool acceptNewHostKeys,
    const std::stop_token& stop, const remote::Notice& progress)
{
    if (target.order)
        return probeOrder(target, stop);
    Survey surveyed;
    std::optional<remote::Error> failure;
    try {
        Site site(target, prompter, acceptNewHostKeys, stop);
        const auto host = site.host(progress);
        remote::Job job(*host, target.environment, stop);
        surveyed = survey(job, needed.empty() ? std::set{Backend::Cuda, Backend::Hip, Backend::OpenCl} : needed, {}, progress);
    } catch (const remote::Error& error) {
        failure = error;
    }
    std::vector<ProbeStep> steps;
    for (const auto& [step, name] : reachSteps(target)) {
        if (failure && step >= std::min(failure->step(), remote::Step::Folder)) {
            steps.push_back({name, ProbeStep::State::Failed, failure->what()});
            return steps;
        }
        steps.push_back({name, ProbeStep::State::Passed, {}});
    }

    bool anyWorks = surveyed.erase(Backend::Program) > 0;
    for (const auto& [backend, found] : surveyed)
        anyWorks = addBackend(steps, backend, found, target) || anyWorks;
    // A missing back end only skips its benchmarks, unless that leaves the machine nothing to do.
    for (ProbeStep& step : steps)
        if (step.state == ProbeStep::State::Absent && !anyWorks)
            step.state = ProbeStep::State::Failed;
    return steps;
}

} // namespace gpuci
