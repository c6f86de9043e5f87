#include "core/engine/probe.h"

namespace gpuci {
namespace {

using State = ProbeStep::State;

const QStringList reachSteps{"name", "route", "key", "login", "folder"};

/// Whether the back end can run.
bool addBackend(std::vector<ProbeStep>& steps, Backend backend, const BackendSurvey& found, const Target& target)
{
    using Found = BackendSurvey::State;
    const auto add = [&](const QString& step, bool passed, const QString& detail) {
        steps.push_back({titleOf(backend) + ' ' + step, passed ? State::Passed : State::Absent, passed ? detail : found.problem});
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
        steps.push_back({titleOf(backend) + " device", State::Absent, error.what()});
        return false;
    }
}

} // namespace

std::vector<ProbeStep> probe(
    const Target& target, const std::set<Backend>& needed, remote::Prompter& prompter, bool acceptNewHostKeys, const std::stop_token& stop)
{
    std::vector<ProbeStep> steps;
    const auto passUpTo = [&](qsizetype step) {
        for (qsizetype i = target.provider == Provider::Local ? reachSteps.size() - 1 : 0; i < step; ++i)
            steps.push_back({reachSteps[i], State::Passed, {}});
    };
    Survey surveyed;
    try {
        const auto host = makeHost(target, prompter, acceptNewHostKeys);
        remote::Job job(*host, target.environment, stop);
        surveyed =
            survey(job, needed.empty() ? std::set{Backend::Cuda, Backend::Hip, Backend::OpenCl} : needed, {}, [](const QString&) { });
    } catch (const remote::Error& error) {
        const qsizetype step = std::min(static_cast<qsizetype>(error.step()), reachSteps.size() - 1);
        passUpTo(step);
        steps.push_back({reachSteps[step], State::Failed, error.what()});
        return steps;
    }
    passUpTo(reachSteps.size());

    bool anyWorks = surveyed.erase(Backend::Program) > 0;
    for (const auto& [backend, found] : surveyed)
        anyWorks = addBackend(steps, backend, found, target) || anyWorks;
    // A missing back end only skips its benchmarks, unless that leaves the machine nothing to do.
    for (ProbeStep& step : steps)
        if (step.state == State::Absent && !anyWorks)
            step.state = State::Failed;
    return steps;
}

} // namespace gpuci
