#include "core/engine/target_job.h"

#include "core/compare/quality.h"
#include "core/engine/scheduler.h"
#include "core/executor/found_names.h"
#include "remote/slurm/queue.h"

namespace gpuci {
namespace {

QStringList architecturesFor(Backend backend, const Settings& settings)
{
    const QString& prefix = traitsOf(backend).architecturePrefix;
    QStringList named = settings.compileFor.value_or(QStringList());
    named.removeIf([&](const QString& arch) { return prefix.isEmpty() || !arch.startsWith(prefix); });
    return named;
}

Status statusFor(const remote::Error& error)
{
    using Cause = remote::JobEnded::Cause;
    const auto* ended = dynamic_cast<const remote::JobEnded*>(&error);
    if (ended == nullptr || ended->cause() == Cause::Other)
        return Status::Unreachable;
    return ended->cause() == Cause::Cancelled ? Status::Cancelled
        : ended->cause() == Cause::TimedOut   ? Status::Timeout
                                              : Status::RuntimeError;
}

} // namespace

TargetJob::TargetJob(const Request& request, TargetResources& resources, JobAssignment assignment, Secrets secrets, JobPool& pool)
    : m_request(request)
    , m_resources(resources)
    , m_target(resources.target())
    , m_assignment(std::move(assignment))
    , m_secrets(std::move(secrets))
    , m_pool(pool)
    , m_name(m_assignment.device > 0 ? text("{}:{}", m_target.name, m_assignment.device) : m_target.name)
{
}

void TargetJob::run()
{
    expectNominal();
    // Cases that exist only on some devices fall to the first shard.
    const bool idle =
        backends().empty() || (m_assignment.task == 0 && m_expected.empty() && m_request.settings.shard.value_or(Shard()).index > 1);
    if (m_assignment.task == 0 && m_assignment.device == 0)
        spread();
    if (m_assignment.device == 0)
        skipOtherTargets();

    for (bool mayRetry = true;;) {
        try {
            if (!idle)
                attempt();
            progress("done");
        } catch (const remote::Cancelled&) {
            failUnfinished(Status::Cancelled, "the run was stopped");
        } catch (const remote::Error& error) {
            // A held allocation may have ended meanwhile, or had little time left.
            const bool reused = m_connection && m_connection->isReused() && (!m_surveyed || statusFor(error) != Status::Cancelled);
            const bool dropped = error.step() == remote::Step::Link && dynamic_cast<const remote::Silence*>(&error) == nullptr;
            m_connection.reset();
            if (reused || (dropped && std::exchange(mayRetry, false))) {
                progress(m_secrets.hidden(error.what()) + "; connecting again");
                continue;
            }
            failUnfinished(statusFor(error), error.what());
        } catch (const std::exception& error) {
            failUnfinished(Status::RuntimeError, error.what());
        }
        return;
    }
}

/// Hands parts of a large matrix to further jobs, where the target has them.
void TargetJob::spread()
{
    const int jobs = m_resources.spread(m_expected.size(), m_assignment.cases.groups());
    m_spread = jobs > 1;
    if (!m_spread)
        return;
    for (int task = 1; task < jobs; ++task)
        m_pool.fork(m_resources, {m_assignment.cases.part({task + 1, jobs}), 0, static_cast<size_t>(task)});
    m_assignment.cases = m_assignment.cases.part({1, jobs});
    expectNominal();
}

void TargetJob::attempt()
{
    m_connection = m_resources.connect([this](const QString& activity) { progress(activity); });
    std::list<DeviceWork> devices = plan(survey());
    size_t executors = 0;
    for (const DeviceWork& work : devices)
        executors += work.activeKinds();
    std::vector<CaseRuns*> prepared;
    for (DeviceWork& work : devices) {
        work.prepare(executors == 1);
        prepared.push_back(&work.runs);
    }
    settleFoundNames(prepared, m_request.baseline);
    m_expected.clear();
    for (const CaseRuns* runs : prepared)
        expect(*runs);
    for (CaseRuns* runs : prepared)
        measure(*runs);
    devices.clear();
    if (sharesQueue())
        m_connection.reset();
    else
        m_resources.keep(std::move(m_connection));
}

/// Another Slurm job of this request may be waiting for the very GPU or quota that this one holds.
bool TargetJob::sharesQueue() const
{
    const auto onSlurm = [](const Target& target) { return target.slurm.has_value(); };
    const bool hasSiblings = m_spread || m_forks > 0 || m_assignment.task > 0 || m_assignment.device > 0;
    return onSlurm(m_target) && (hasSiblings || std::ranges::count_if(m_request.targets, onSlurm) > 1);
}

void TargetJob::failUnfinished(Status status, const QString& reason)
{
    m_connection.reset();
    const QString expiry = m_resources.expiry();
    status = expiry.isEmpty() ? status : Status::Timeout;
    for (CaseResult& row : m_expected) {
        if (m_finished.contains(row.id()))
            continue;
        if (!row.failed()) {
            row.status = status;
            row.error = expiry.isEmpty() ? reason : expiry;
            row.failureAllowed = false; // the failure is not its own
        }
        report(row, Role::Candidate);
    }
    progress(nameOf(status));
}

const Survey& TargetJob::survey()
{
    SurveyScope scope{backends(), backends(), !m_request.settings.compileFor};
    std::erase_if(scope.compilerOnly, [this](Backend backend) { return architecturesFor(backend, m_request.settings).isEmpty(); });
    std::vector<std::shared_ptr<const ProjectSnapshot>> sides{m_request.candidate};
    if (m_request.baseline)
        std::ranges::copy(m_request.baseline->snapshots, std::back_inserter(sides));
    std::vector<const remote::FileBundle*> bundles;
    for (const auto& side : sides) {
        std::ranges::copy(side->payload.bundles(), std::back_inserter(bundles));
        for (const Benchmark& benchmark : side->project.benchmarks)
            for (const Variant& variant : benchmark.variants)
                if (variant.referenceBackend && !m_request.settings.compileFor && scope.backends.contains(variant.backend))
                    scope.backends.insert(*variant.referenceBackend);
    }
    const Survey& surveyed = m_connection->survey(scope, bundles);
    m_surveyed = true;
    // Only the host knows what a line such as `source ~/.tokens` sets.
    if (!m_target.environment.setup.isEmpty())
        m_secrets.addCredentials(m_connection->api().variables());
    return surveyed;
}

std::list<DeviceWork> TargetJob::plan(const Survey& surveyed)
{
    std::span<const CaseResult> storedRows;
    if (m_request.baseline && m_request.baseline->stored && !m_request.reruns())
        storedRows = *m_request.baseline->stored;
    std::list<DeviceWork> devices;
    const auto add = [&](const HostDevice& device) -> CaseRuns& {
        const DeviceContext context{m_connection->api(), device, m_request.settings, *this, m_secrets, storedRows, surveyed};
        return devices.emplace_back(context, casesOn(device)).runs;
    };
    for (const Backend backend : backends()) {
        const auto addUnable = [&](Status status, const QString& reason) {
            if (m_assignment.device == 0)
                for (CaseRun& run : add(HostDevice::nominal(backend, "none")))
                    run.end(status, reason);
        };
        const BackendSurvey& found = surveyed.at(backend);
        if (found.state != BackendSurvey::State::Ready) {
            addUnable(found.state == BackendSurvey::State::BrokenHarness ? Status::CompileError : Status::Skipped, found.problem);
            continue;
        }
        try {
            std::ranges::for_each(devicesFor(backend, found), add);
        } catch (const InputError& error) {
            addUnable(Status::RuntimeError, error.what());
        }
    }
    return devices;
}

void TargetJob::measure(CaseRuns& runs)
{
    std::vector<CaseRun*> unfinished;
    for (CaseRun& run : runs)
        if (!m_finished.contains(run.result.id()))
            unfinished.push_back(&run);
    const size_t rows = std::max(m_request.candidate->plan.size(), unfinished.size() / 2) * m_request.targets.size();
    if (m_request.settings.compileFor)
        std::ranges::for_each(unfinished, [this](const CaseRun* run) { finished(*run); });
    else
        measureCases(unfinished, {m_request.settings, m_request.judging(), rows}, *this);
}

std::vector<HostDevice> TargetJob::devicesFor(Backend backend, const BackendSurvey& surveyed)
{
    const BackendTraits& traits = traitsOf(backend);
    std::vector<HostDevice> devices;
    for (const QString& arch : architecturesFor(backend, m_request.settings)) {
        HostDevice& nominal = devices.emplace_back(HostDevice::nominal(backend, arch));
        nominal.device.arch = arch;
        nominal.device.compiler = surveyed.compiler;
        const QString capability = arch.mid(traits.architecturePrefix.size(), traits.capabilityDigits);
        nominal.facts = nominalDeviceFacts(std::atoi(qPrintable(capability))); // NOLINT(cert-err34-c)
    }
    if (!devices.empty())
        return devices;

    devices = surveyed.chosen(m_target.device);
    for (; m_assignment.device == 0 && m_forks + 1 < devices.size(); ++m_forks)
        m_pool.fork(m_resources, {m_assignment.cases, m_forks + 1});
    return m_assignment.device < devices.size() ? std::vector{devices[m_assignment.device]} : std::vector<HostDevice>();
}

CaseRuns TargetJob::candidateCases(const HostDevice& device) const
{
    const ProjectSnapshot& candidate = *m_request.candidate;
    CaseRuns runs;
    for (const Benchmark& benchmark : candidate.project.benchmarks)
        for (PlannedCase& planned : candidate.plan.casesOf(benchmark, device.facts))
            if (planned.variant->backend == device.backend && m_assignment.cases.holds(planned) && runsOnTarget(*planned.variant))
                runs.push_back(makeCaseRun(Role::Candidate, candidate, std::move(planned), device, m_request.settings, m_name));
    if (m_request.admits)
        runs.remove_if([this](CaseRun& run) { return !m_request.admits(run); });
    if (m_request.settings.profile)
        keepFirstCases(runs);
    return runs;
}

CaseRuns TargetJob::casesOn(const HostDevice& device) const
{
    CaseRuns runs = candidateCases(device);
    if (m_request.reruns())
        runs.splice(runs.end(), baselineCases(*m_request.baseline, runs, device, m_assignment.cases, m_request.settings, m_name));
    if (m_request.settings.profile)
        keepFirstCases(runs);
    return runs;
}

void TargetJob::expect(const CaseRuns& runs)
{
    for (const CaseRun& run : runs)
        if (run.isCandidate())
            m_expected.push_back(run.result);
}

/// Until the devices are known.
void TargetJob::expectNominal()
{
    m_expected.clear();
    for (const Backend backend : backends())
        expect(candidateCases(HostDevice::nominal(backend, m_target.gpu.isEmpty() ? "unknown" : m_target.gpu)));
}

void TargetJob::skipOtherTargets()
{
    const ProjectSnapshot& candidate = *m_request.candidate;
    for (const Benchmark& benchmark : candidate.project.benchmarks) {
        for (const PlannedCase& planned : candidate.plan.casesOf(benchmark)) {
            if (runsOnTarget(*planned.variant) || !m_assignment.cases.holds(planned))
                continue;
            const HostDevice none = HostDevice::nominal(planned.variant->backend, "none");
            CaseResult row = makeCaseRun(Role::Candidate, candidate, planned, none, m_request.settings, m_name).result;
            row.status = Status::Skipped;
            row.error = "it is only for the targets " + planned.variant->targets.join(", ");
            report(row, Role::Candidate);
        }
    }
}

void TargetJob::report(CaseResult row, Role role)
{
    m_secrets.hide(row);
    row.device.dollarsPerHour = m_resources.dollarsPerHour();
    m_pool.add(std::move(row), role);
}

void TargetJob::finished(const CaseRun& run)
{
    if (run.isCandidate())
        m_finished << run.result.id();
    for (CaseResult row : run.rows.empty() ? std::vector{run.result} : run.rows) {
        row.warnings << qualityWarnings(row);
        if (row.failed())
            row.check = CheckState::Unchecked;
        if ((row.status == Status::RuntimeError || row.status == Status::CompileError) && m_connection->api().ranOutOfMemory())
            row.error.prepend("out of memory: Linux killed a process during this step. Raise the limit of the Slurm job or the container, "
                              "if it has one.\n");
        report(row, run.role);
    }
    progress(m_activity);
}

void TargetJob::firstResult(const CaseRun& run)
{
    for (CaseResult row : run.isCandidate() ? run.rows : std::span<const CaseResult>()) {
        m_secrets.hide(row);
        m_pool.addFirst(row);
    }
}

void TargetJob::progress(const QString& activity)
{
    m_activity = activity;
    const QString name = m_assignment.task > 0 ? text("{}:{}", m_name, m_assignment.task) : m_name;
    const Progress now{name, activity, static_cast<size_t>(m_finished.size()), m_expected.size()};
    m_pool.notify([now](Observer& observer) { observer.progressed(now); });
}

void TargetJob::log(const QString& printed)
{
    m_pool.notify([name = m_name, shown = m_secrets.hidden(printed)](Observer& observer) { observer.logged(name, shown); });
}

void TargetJob::ceilingsMeasured(const HostDevice& device, const Ceilings& ceilings)
{
    m_pool.setCeilings(m_name, device.device, ceilings);
    m_connection->remember(device, ceilings);
}

std::set<Backend> TargetJob::backends() const
{
    std::set<Backend> needed;
    for (const Benchmark& benchmark : m_request.candidate->project.benchmarks)
        for (const Variant& variant : benchmark.variants)
            if (runsOnTarget(variant))
                needed.insert(variant.backend);
    return needed;
}

bool TargetJob::runsOnTarget(const Variant& variant) const
{
    return variant.targets.isEmpty() || m_request.settings.compileFor
        || std::ranges::any_of(variant.targets, [this](const QString& word) { return m_target.answersTo(word); });
}

} // namespace gpuci
