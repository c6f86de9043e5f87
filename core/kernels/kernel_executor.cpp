#include "core/kernels/kernel_executor.h"

#include "core/kernels/preparation.h"
#include "core/kernels/python/imports.h"
#include "core/kernels/samples.h"
#include "core/kernels/settings/kernel_spec.h"
#include "core/kernels/timers.h"

namespace gpuci {
namespace {

/// How many processes may hold the device open while one of them measures. Each idle one costs memory.
size_t openTogether(const HostDevice& device, const std::vector<harness::Schedule>& schedules = {})
{
    constexpr double memoryForEach = 8e9;
    const double memory = device.device.memoryBytes.value_or(0);
    for (const harness::Schedule& schedule : schedules)
        for (const harness::Case& each : schedule.cases)
            if (4 * static_cast<double>(each.launch.bufferBytes()) > memory / 2) // with its saved copy and the reference's
                return 1;
    return device.sharable ? static_cast<size_t>(std::clamp(memory / memoryForEach, 1.0, 10.0)) : 1;
}

void fail(CaseRun& run, Status status, const QString& message)
{
    if (status == Status::Timeout)
        run.end(status, StepExit{StepExit::Kind::TimedOut}.describe("it", run.timeout));
    else if (status == Status::Skipped && run.variant().matrix.isSweep())
        run.end(status, "it does not fit the device: " + message);
    else
        run.end(status == Status::Skipped ? Status::RuntimeError : status, message);
}

/// The reference crashed, hung or wrote out of bounds, which says nothing against the case.
void leaveOutSignedInputs(HarnessCase& timed, const QString& problem, HostApi& host)
{
    timed.scheduled.check.value().signedInputs = false;
    timed.scheduled.id = host.newCaseNumber(); // the host leaves out a case that has failed
    timed.run.result.warnings << text(
        "it was not checked on signed inputs, which the reference cannot take ({}). Give its float inputs a fill, "
        "such as random, to say that this is meant",
        problem.section('\n', 0, 0));
    timed.run.restart();
}

/// It crashed or hung on inputs that it was not written for. The trials before that one may still show a kept result.
void leaveOutLastTrial(HarnessCase& timed, int trials, HostApi& host)
{
    timed.scheduled.mostTrials = timed.scheduled.mostTrials ? 0 : std::max(trials - 1, 0);
    timed.scheduled.id = host.newCaseNumber();
    timed.run.restart();
}

/// The variant itself if it is Python, or else its reference if that is, or null.
const Variant* pythonPartOf(const Variant& variant)
{
    const KernelSpec& spec = kernelOf(variant);
    const Variant* reference = spec.check ? spec.check->reference.get() : nullptr;
    return spec.isPython() ? &variant : reference != nullptr && kernelOf(*reference).isPython() ? reference : nullptr;
}

/// False if no case needs Python.
bool preloadFrameworks(const CaseRuns& runs, const DeviceContext& context)
{
    std::optional<QStringList> modules;
    for (const CaseRun& run : runs) {
        const Variant* python = run.active() && !context.settings.compileFor ? pythonPartOf(run.variant()) : nullptr;
        if (python != nullptr && context.survey.at(python->backend).state == BackendSurvey::State::Ready)
            modules = modules.value_or(QStringList()) + frameworksToPreload(run.snapshot->payload.sources(*python));
    }
    if (modules) {
        modules->removeDuplicates();
        context.host.preloadPython(context.device, *modules);
    }
    return modules.has_value();
}

} // namespace

KernelExecutor::KernelExecutor(DeviceContext& context)
    : HarnessExecutor(std::make_shared<HarnessCases>(context))
    , m_timedBlocks(m_cases)
{
}

void KernelExecutor::prepare(CaseRuns& runs)
{
    const DeviceContext& context = m_cases->context;
    const Settings& settings = context.settings;
    // Standby processes open the device during the build. Any other work on it would have to stop them.
    if (!preloadFrameworks(runs, context) && context.onlyExecutor && context.device.sharable && std::ranges::any_of(runs, &CaseRun::active)
        && !settings.compileFor && !settings.sanitize && !settings.profile)
        context.host.standBy(context.device, std::min(static_cast<size_t>(settings.processes), openTogether(context.device)));
    prepareCases(runs, *m_cases);
    m_timedBlocks.prepare(runs);
}

std::vector<Executor::Process> KernelExecutor::withCallsApart(std::span<const Process> processes) const
{
    std::vector<Process> apart;
    for (const Process& process : processes) {
        Process kernels;
        for (CaseRun* run : process) {
            if (!run->active())
                continue;
            if (m_cases->byRun.at(run).scheduled.launch.kind == harness::Launch::Kind::Kernel)
                kernels.push_back(run);
            else
                apart.push_back({run});
        }
        if (!kernels.empty())
            apart.push_back(std::move(kernels));
    }
    return apart;
}

std::vector<harness::Schedule> KernelExecutor::schedulesFor(std::span<const Process> processes) const
{
    std::vector<harness::Schedule> schedules;
    std::set<const CaseRun*> checking;
    for (const Process& process : processes) {
        std::vector<harness::Case> cases;
        for (const CaseRun* run : process) {
            cases.push_back(m_cases->byRun.at(run).scheduled);
            // A reference can be slow, so only one process runs it.
            cases.back().runsReference = run->result.check != CheckState::Passed && checking.insert(run).second;
        }
        schedules.push_back(m_cases->scheduleOf(std::move(cases)));
    }
    return schedules;
}

void KernelExecutor::run(std::span<const Process> wanted, const Changed& /*changed*/)
{
    checkInPython(wanted);
    if (const std::vector<Process> processes = withCallsApart(wanted); !processes.empty())
        runProcesses(processes, true);
    shareTimers(*m_cases);
}

void KernelExecutor::checkInPython(std::span<const Process> processes)
{
    std::vector<Process> checks;
    for (const Process& process : processes)
        for (CaseRun* run : process)
            if (m_cases->byRun.at(run).scheduled.check && run->result.check != CheckState::Passed && !kernelOf(run->variant()).isPython()
                && pythonPartOf(run->variant()) != nullptr && std::ranges::count(checks, Process{run}) == 0)
                checks.push_back({run});
    for (; !checks.empty();
        std::erase_if(checks, [](const Process& each) { return !each[0]->active() || each[0]->result.check == CheckState::Passed; })) {
        std::vector<int> restarts;
        std::ranges::transform(checks, std::back_inserter(restarts), [](const Process& each) { return each[0]->restarts; });
        runProcesses(checks, false);
        for (size_t i = 0; i < checks.size(); ++i)
            if (CaseRun& run = *checks[i][0]; run.active() && run.result.check != CheckState::Passed && run.restarts == restarts[i])
                run.end(Status::RuntimeError, "its check ended without a result");
    }
}

void KernelExecutor::runProcesses(const std::vector<Process>& processes, bool keepsSamples)
{
    DeviceContext& context = m_cases->context;
    std::vector<SampleRecord> scriptRows;
    std::span<CaseRun* const> notBegun; // the running process's cases, until it begins one
    CaseRun* current = nullptr;
    QElapsedTimer clock;
    const auto leave = [&] {
        if (current != nullptr)
            current->spend(clock);
        return std::exchange(current, nullptr);
    };

    Stage stage = Stage::None;
    int trials = 0;
    const auto failed = [&](CaseRun& run, Status status, const QString& message) {
        if (stage == Stage::SignedReference)
            leaveOutSignedInputs(m_cases->byRun.at(&run), status == Status::Timeout ? "it did not finish" : message, context.host);
        else if (stage == Stage::OtherInputs || stage == Stage::Trial)
            leaveOutLastTrial(m_cases->byRun.at(&run), trials, context.host);
        else if (stage == Stage::FreshCopy)
            run.end(Status::WrongOutput,
                text("it keeps results between calls: an output stays the same with other values in its inputs, on which a fresh copy of "
                     "the code {}. Every call must do all the work",
                    status == Status::Timeout ? "hangs" : "crashes"));
        else
            fail(run, status, (stage == Stage::SignedSubject ? "on signed inputs, " : "") + message);
    };

    HarnessListener listener;
    listener.stageReached = [&](Stage reached) {
        stage = reached;
        trials += reached == Stage::Trial ? 1 : 0;
    };
    listener.processStarted = [&](size_t index) {
        ++context.processesRun;
        notBegun = processes[index];
    };
    listener.caseStarted = [&](int id) {
        stage = Stage::None;
        trials = 0;
        if (const HarnessCase* timed = activeCase(id)) {
            notBegun = {};
            current = &timed->run;
            clock.start();
            context.observer.progress("measuring " + current->result.label());
        }
    };
    listener.measured = [&](int id, const SampleRecord& record) {
        if (!record.timedBlock.isEmpty()) {
            scriptRows.push_back(record);
            return;
        }
        leave();
        if (HarnessCase* timed = activeCase(id); timed != nullptr && keepsSamples) {
            addProcess(*timed, {&record, 1}, context);
        } else if (timed != nullptr && record.checked) {
            timed->run.result.check = CheckState::Passed;
            timed->run.result.warnings << record.warnings;
        }
    };
    listener.failed = [&](int id, Status status, const QString& message) {
        leave();
        if (const HarnessCase* timed = activeCase(id))
            failed(timed->run, status, message);
    };
    listener.processEnded = [&](const ProcessEnd& end) {
        const std::vector<SampleRecord> rows = std::exchange(scriptRows, {});
        CaseRun* last = leave();
        const bool crashed = last != nullptr && (rows.empty() || !end.finished);
        if (crashed)
            failed(*last, Status::RuntimeError, withOutput("its process " + end.problem, end.output));
        else if (last != nullptr)
            addProcess(m_cases->byRun.at(last), rows, context);
        if (!crashed && !end.output.isEmpty())
            context.observer.log(end.output);
        for (CaseRun* run : std::exchange(notBegun, {}))
            if (run->active() && !end.finished)
                run->end(Status::RuntimeError, withOutput("the harness " + end.problem + " before it could measure", end.output));
    };
    const std::vector<harness::Schedule> schedules = schedulesFor(processes);
    context.host.runHarness(context.device, schedules, openTogether(context.device, schedules), listener);
}

} // namespace gpuci
