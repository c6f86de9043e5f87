#include "core/engine/probe.h"

#include "core/engine/target_resources.h"
#include "remote/cloud/rental.h"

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
        steps.push_back({traitsOf(backend).title + ' ' + step, passed ? ProbeStep::State::Passed : ProbeStep::State::Absent,
            passed ? detail : found.problem});
        return passed;
    };
    const bool interpreted = traitsOf(backend).interpreted;
    if (!add(interpreted ? "interpreter" : "compiler", found.state != Found::NoCompiler && found.state != Found::BrokenHarness,
            found.compiler))
        return false;
    if (interpreted
            ? found.state == Found::Ready && found.devices.empty()
            : !add("driver", found.state != Found::NoDriver, found.devices.empty() ? "present" : found.devices.front().device.driver))
        return false;
    if (found.state != Found::Ready)
        return add("device", false, {});
    try {
        for (const HostDevice& each : found.chosen(target.device))
            add("device", true, text("{} ({})", each.device.name, each.device.gpu ? each.device.uuid : "a CPU, not a GPU"));
        return true;
    } catch (const InputError& error) {
        steps.push_back({traitsOf(backend).title + " device", ProbeStep::State::Absent, error.what()});
        return false;
    }
}

QString availability(remote::Account& account, const Target& target)
{
    const remote::Order& order = *target.order;
    if (!order.instanceName.isEmpty())
        return text("{} is {}", order.instanceName, remote::findBorrowed(account, order).status.toLower());
    const remote::Offer offer = account.offers(order).front();
    return remote::Quote{target.name, account.provider(), offer.machine, offer.dollarsPerHour, order.maxLifetime}.describe()
        + "; nothing was rented";
}

/// Tests the key of a cloud target, and whether its machine is to be had.
std::vector<ProbeStep> probeOrder(const Target& target, const std::stop_token& stop)
{
    std::vector<ProbeStep> steps{{"account", ProbeStep::State::Passed, {}}};
    try {
        remote::Account account(providerName(target.provider), {stop});
        account.list(); // a catalogue may be open to anyone, so this is what tests the key
        steps.push_back({"machine", ProbeStep::State::Passed, {}});
        steps.back().detail = availability(account, target);
    } catch (const remote::Error& error) {
        steps.back() = {steps.back().name, ProbeStep::State::Failed, error.what()};
    }
    return steps;
}

} // namespace

std::vector<ProbeStep> probe(const Target& target, const std::set<Backend>& needed, remote::Prompter& prompter, bool acceptNewHostKeys,
    const std::stop_token& stop, const remote::Notice& progress)
{
    if (target.order)
        return probeOrder(target, stop);
    SurveyScope scope{needed.empty() ? deviceBackends() : needed};
    // Nearly every machine has a Python, so that alone shows nothing, unless it is what the project needs.
    for (const Backend backend : scope.backends)
        if (traitsOf(backend).interpreted && (needed.empty() || needed == allBackends()))
            scope.compilerOnly.insert(backend);
    Survey surveyed;
    std::optional<remote::Error> failure;
    try {
        TargetResources resources(target, prompter, acceptNewHostKeys);
        const auto forward = resources.stopWith(stop);
        surveyed = resources.connect(progress)->survey(scope);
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

    bool anyWorks = surveyed.erase(Backend::None) > 0;
    for (const auto& [backend, found] : surveyed)
        anyWorks = addBackend(steps, backend, found, target) || anyWorks;
    // A missing back end only skips its benchmarks, unless that leaves the machine nothing to do.
    for (ProbeStep& step : steps)
        if (step.state == ProbeStep::State::Absent && !anyWorks)
            step.state = ProbeStep::State::Failed;
    return steps;
}

} // namespace gpuci
