#include "core/engine/target_job.h"

#include "core/compare/doubts.h"
#include "core/engine/baseline_trials.h"
#include "core/engine/measuring.h"
#include "core/engine/preparation.h"
#include "core/profiling/ceilings.h"
#include "core/profiling/tools.h"
#include "remote/slurm/queue.h"

#include <QScopeGuard>

namespace gpuci {
namespace {

using State = BackendSurvey::State;

/// Stands for a device that is not at hand.
Station nominalStation(Backend backend, const QString& name)
{
    Station station;
    station.backend = backend;
    station.device.name = name;
    station.device.backend = nameOf(backend);
    station.facts = nominalDeviceFacts();
    return station;
}

QStringList architecturesFor(Backend backend, const Settings& settings)
{
    const QString prefix = backend == Backend::Cuda ? "sm_" : backend == Backend::Hip ? "gfx" : "-";
    QStringList named = settings.compileFor.value_or(QStringList());
    named.removeIf([&](const QString& arch) { return !arch.startsWith(prefix); });
    return named;
}

QString keyOf(const CaseResult& row)
{
    return row.caseKey() + row.device.arch;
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

TargetJob::TargetJob(const Request& request, Site& site, Share share, Secrets secrets, JobEvents events)
    : m_request(request)
    , m_site(site)
    , m_target(site.target())
    , m_share(std::move(share))
    , m_secrets(std::move(secrets))
    , m_events(std::move(events))
    , m_outlet{[this](const QString& activity) { progress(activity); },
          [this](const QString& text) { m_events.log(m_name, m_secrets.hidden(text)); }, [this](const Trial& trial) { glimpse(trial); },
          [this](Trial& trial) { finish(trial); }, m_secrets}
    , m_name(m_share.slot > 0 ? text("{}:{}", m_target.name, m_share.slot) : m_target.name)
{
}

void TargetJob::run()
{
    expectNominal();
    // Cases that exist only on some devices fall to the first shard.
    const bool idle =
        backends().empty() || (m_share.task == 0 && m_expected.empty() && m_request.settings.shard.value_or(Shard()).index > 1);
    if (m_share.task == 0 && m_share.slot == 0)
        spread();
    if (m_share.slot == 0)
        skipUnwelcome();

    Status status = Status::Unreachable;
    QString reason;
    for (const bool lastTry : {false, true}) {
        try {
            if (!idle)
                attempt();
            progress("done");
            return;
        } catch (const remote::Cancelled&) {
            status = Status::Cancelled;
            reason = "the run was stopped";
        } catch (const remote::Error& error) {
            status = statusFor(error);
            reason = error.what();
            if (!lastTry && error.step() == remote::Step::Link && dynamic_cast<const remote::Silence*>(&error) == nullptr) {
                progress(m_secrets.hidden(reason) + "; connecting again");
                continue;
            }
        } catch (const std::exception& error) {
            status = Status::RuntimeError;
            reason = error.what();
        }
        break;
    }
    if (const QString expiry = m_site.expiry(); !expiry.isEmpty()) {
        status = Status::Timeout;
        reason = expiry;
    }
    for (CaseResult& row : m_expected) {
        if (m_finished.contains(keyOf(row)))
            continue;
        if (!row.failed()) {
            row.status = status;
            row.error = reason;
            row.failureAllowed = false; // the failure is not its own
        }
        report(row, false);
    }
    progress(nameOf(status));
}

/// Hands parts of a large matrix to further jobs, where the site has them.
void TargetJob::spread()
{
    // Bare files are named with an eye on each other, so they stay in one job.
    if (std::ranges::any_of(m_request.candidate->project.benchmarks, [](const Benchmark& each) { return each.name.isEmpty(); }))
        return;
    const int jobs = m_site.spread(m_expected.size(), m_share.cases.groups());
    if (jobs == 1)
        return;
    for (int task = 1; task < jobs; ++task)
        m_events.fork({m_share.cases.part({task + 1, jobs}), 0, static_cast<size_t>(task)});
    m_share.cases = m_share.cases.part({1, jobs});
    expectNominal();
}

void TargetJob::attempt()
{
    const auto& kept = m_request.links;
    std::unique_ptr<Link> link = kept ? kept->take(m_target, m_share.slot, backends()) : nullptr;
    if (!link)
        link = std::make_unique<Link>(m_target, m_share.slot);
    {
        const std::stop_callback forward(m_site.stop(), [&] { link->stop(); });
        runOn(*link);
    }
    if (kept)
        kept->keep(std::move(link));
}

Needs TargetJob::needs() const
{
    Needs needs{backends(), backends(), m_request.candidate->payload.parcels(), !m_request.settings.compileFor};
    std::erase_if(needs.compilerOnly, [this](Backend backend) { return architecturesFor(backend, m_request.settings).isEmpty(); });
    for (const auto& baseline : m_request.baseline ? m_request.baseline->sides : std::span<const std::shared_ptr<const Side>>())
        std::ranges::copy(baseline->payload.parcels(), std::back_inserter(needs.parcels));
    return needs;
}

std::vector<TargetJob::Group> TargetJob::build(Link& link)
{
    const Settings& settings = m_request.settings;
    std::vector<Group> groups = plan(link.survey());
    // Any other work on the device would have to send those processes away again.
    const auto working = [](const Group& group) { return std::ranges::any_of(group.trials, &Trial::alive); };
    if (std::ranges::count_if(groups, working) == 1 && !settings.compileFor && !settings.sanitize && !settings.profile)
        standBy(link.job(), std::ranges::find_if(groups, working)->station, settings.processes);

    std::vector<Trial*> all;
    for (Group& group : groups) {
        group.support = prepare(group.trials, link.job(), group.station, settings, m_outlet);
        for (Trial& trial : group.trials) {
            trial.scheduled.id = static_cast<int>(all.size());
            all.push_back(&trial);
        }
    }
    nameCollisions(all);
    for (Group& group : groups) {
        all.clear();
        for (Trial& trial : group.trials)
            all.push_back(&trial);
        followKernels(all, m_request);
    }
    return groups;
}

void TargetJob::runOn(Link& link)
{
    link.open(m_site, needs(), m_outlet.progress);
    m_job = &link.job();
    // Only the host knows what a line such as `source ~/.tokens` sets.
    if (!m_target.environment.setup.isEmpty())
        m_secrets.addCredentials(QString::fromUtf8(link.job().run("env | grep -v ^GPUCI_ | send_file variables").file("variables")));
    const auto forget = qScopeGuard([this] { m_job = nullptr; });
    std::vector<Group> groups = build(link);
    if (!link.confirm(needs(), m_outlet.progress))
        groups = build(link);
    expect(groups);
    for (Group& group : groups)
        runGroup(group, link);
}

void TargetJob::runGroup(Group& group, Link& link)
{
    std::vector<Trial*> unfinished;
    for (Trial& trial : group.trials)
        if (!m_finished.contains(keyOf(trial.result)))
            unfinished.push_back(&trial);
    if (m_request.settings.compileFor) {
        std::ranges::for_each(unfinished, [this](Trial* trial) { finish(*trial); });
        return;
    }
    Bench bench{link.job(), group.station, group.support, m_outlet};
    runTools(bench, unfinished, m_request);
    measure(bench, unfinished, m_request);

    // Last, since a card runs a little fast just after such a load.
    if (const auto ceilings = findCeilings(bench, unfinished, m_request.settings)) {
        m_events.ceilings(m_name, group.station.device, *ceilings);
        link.remember(group.station, *ceilings);
    }
}

std::vector<TargetJob::Group> TargetJob::plan(const Survey& surveyed)
{
    std::vector<Group> groups;
    for (const Backend backend : backends()) {
        const BackendSurvey& found = surveyed.at(backend);
        const auto addUnable = [&](Status status, const QString& reason) {
            const Station station = nominalStation(backend, "none");
            Group& group = groups.emplace_back(station, m_share.slot == 0 ? trialsFor(station) : std::vector<Trial>());
            for (Trial& trial : group.trials)
                trial.end(status, reason);
        };
        if (found.state != State::Ready) {
            addUnable(found.state == State::BrokenHarness ? Status::CompileError : Status::Skipped, found.problem);
            continue;
        }
        try {
            for (const Station& station : stationsFor(backend, found))
                groups.push_back({station, trialsFor(station), {}});
        } catch (const InputError& error) {
            addUnable(Status::RuntimeError, error.what());
        }
    }
    return groups;
}

std::vector<Station> TargetJob::stationsFor(Backend backend, const BackendSurvey& surveyed)
{
    std::vector<Station> stations;
    for (const QString& arch : architecturesFor(backend, m_request.settings)) {
        Station& station = stations.emplace_back(nominalStation(backend, arch));
        station.device.arch = arch;
        station.device.compiler = surveyed.compiler;
        station.facts = nominalDeviceFacts(std::atoi(qPrintable(arch.mid(3, backend == Backend::Hip ? 2 : 3)))); // NOLINT(cert-err34-c)
    }
    if (!stations.empty())
        return stations;

    stations = surveyed.chosen(m_target.device);
    for (; m_share.slot == 0 && m_forks + 1 < stations.size(); ++m_forks)
        m_events.fork({m_share.cases, m_forks + 1});
    return m_share.slot < stations.size() ? std::vector{stations[m_share.slot]} : std::vector<Station>();
}

std::vector<Trial> TargetJob::candidateTrials(const Station& station) const
{
    std::vector<Trial> trials;
    for (const Benchmark& benchmark : m_request.candidate->project.benchmarks)
        for (PlannedCase& planned : planCases(benchmark, station.facts))
            if (planned.variant->backend == station.backend && m_share.cases.holds(planned) && welcome(*planned.variant))
                trials.push_back(makeTrial(*m_request.candidate, std::move(planned), station, m_request.settings, m_name));
    if (m_request.settings.profile)
        keepFirstCases(trials, *m_request.candidate);
    return trials;
}

std::vector<Trial> TargetJob::trialsFor(const Station& station) const
{
    std::vector<Trial> trials = candidateTrials(station);
    if (m_request.reruns())
        std::ranges::move(baselineTrials(m_request, trials, station, m_share.cases, m_name), std::back_inserter(trials));
    if (m_request.settings.profile)
        keepFirstCases(trials, *m_request.candidate);
    return trials;
}

/// Notes the rows that must come, so that a failure of the whole job can account for each.
void TargetJob::expect(const std::vector<Group>& groups)
{
    m_expected.clear();
    for (const Group& group : groups)
        for (const Trial& trial : group.trials)
            if (trial.side == m_request.candidate.get())
                m_expected.push_back(trial.result);
}

void TargetJob::expectNominal()
{
    std::vector<Group> nominal;
    for (const Backend backend : backends()) {
        const Station station = nominalStation(backend, m_target.gpu.isEmpty() ? "unknown" : m_target.gpu);
        nominal.push_back({station, candidateTrials(station), {}});
    }
    expect(nominal);
}

void TargetJob::skipUnwelcome()
{
    for (const Benchmark& benchmark : m_request.candidate->project.benchmarks) {
        for (PlannedCase& planned : planCases(benchmark, nominalDeviceFacts())) {
            if (welcome(*planned.variant) || !m_share.cases.holds(planned))
                continue;
            const Variant& variant = *planned.variant;
            CaseResult row =
                makeTrial(*m_request.candidate, std::move(planned), nominalStation(variant.backend, "none"), m_request.settings, m_name)
                    .result;
            row.status = Status::Skipped;
            row.error = "it is only for the targets " + variant.targets.join(", ");
            report(row, false);
        }
    }
}

void TargetJob::glimpse(const Trial& trial) const
{
    for (CaseResult row : trial.side == m_request.candidate.get() ? trial.rows : std::span<const CaseResult>()) {
        m_secrets.hide(row);
        m_events.glimpse(row);
    }
}

void TargetJob::report(CaseResult row, bool ofBaseline) const
{
    m_secrets.hide(row);
    m_events.row(row, ofBaseline);
}

void TargetJob::finish(Trial& trial)
{
    const bool ofBaseline = trial.side != m_request.candidate.get();
    if (!ofBaseline)
        m_finished << keyOf(trial.result);
    for (CaseResult row : trial.rows.empty() ? std::vector{trial.result} : trial.rows) {
        row.warnings << doubtsAbout(row);
        if (row.failed())
            row.check = CheckState::Unchecked;
        if ((row.status == Status::RuntimeError || row.status == Status::CompileError) && m_job != nullptr && m_job->ranOutOfMemory())
            row.error.prepend("out of memory: Linux killed a process during this step. Raise the limit of the Slurm job or the container, "
                              "if it has one.\n");
        report(row, ofBaseline);
    }
    progress(m_activity);
}

void TargetJob::progress(const QString& activity)
{
    m_activity = activity;
    const QString name = m_share.task > 0 ? text("{}:{}", m_name, m_share.task) : m_name;
    m_events.progress({name, activity, static_cast<size_t>(m_finished.size()), m_expected.size()});
}

std::set<Backend> TargetJob::backends() const
{
    std::set<Backend> needed;
    for (const Benchmark& benchmark : m_request.candidate->project.benchmarks)
        for (const Variant& variant : benchmark.variants)
            if (welcome(variant))
                needed.insert(variant.backend);
    return needed;
}

bool TargetJob::welcome(const Variant& variant) const
{
    return variant.targets.isEmpty() || m_request.settings.compileFor
        || std::ranges::any_of(variant.targets, [this](const QString& word) { return m_target.answersTo(word); });
}

} // namespace gpuci
