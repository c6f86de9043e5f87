#include "core/engine/engine.h"

#include "core/compare/ranking.h"
#include "core/engine/baseline_trials.h"
#include "core/engine/target_job.h"
#include "core/insight/changes.h"
#include "core/store/git.h"

#include <QRandomGenerator>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace gpuci {
namespace {

/// Rows in the order they came, in which a row that comes again replaces the earlier one.
class Rows {
public:
    void add(const CaseResult& row)
    {
        const QString key = row.caseKey() + row.target + QChar(0) + row.device.arch;
        if (!m_positions.contains(key)) {
            m_positions[key] = m_rows.size();
            m_rows.emplace_back();
        }
        m_rows[m_positions[key]] = row;
    }

    void setCeilings(const QString& target, const Device& device, const Ceilings& ceilings)
    {
        for (CaseResult& row : m_rows)
            if (row.target == target && row.device.backend == device.backend && row.device.uuid == device.uuid)
                row.device.ceilings = ceilings;
    }

    std::vector<CaseResult> take() { return std::move(m_rows); }

private:
    std::vector<CaseResult> m_rows;
    QHash<QString, size_t> m_positions;
};

/// Gives each job a thread, and brings their news back to the calling one.
class Engine {
public:
    Engine(const Request& request, const Secrets& secrets, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop)
        : m_request(request)
        , m_secrets(secrets)
        , m_observer(observer)
        , m_prompter(prompter)
        , m_forward(stop, [this] { m_stop.request_stop(); })
    {
    }

    void begin(const QString& runId, const Portion& portion)
    {
        for (const Target& target : m_request.targets)
            m_crews.emplace_back(target, m_prompter, m_request.settings.acceptNewHostKeys, m_stop.get_token(), runId);
        for (Crew& crew : m_crews)
            for (const Crew& other : m_crews)
                crew.shareClusterWith(other);
        for (Crew& crew : m_crews) {
            crew.jobs = 1;
            start(crew, {portion});
        }
    }

    void wait()
    {
        while (m_running > 0) {
            std::unique_lock lock(m_mutex);
            m_posted.wait(lock, [this] { return !m_news.empty(); });
            const auto news = std::exchange(m_news, {});
            lock.unlock();
            for (const auto& deliver : news)
                deliver();
        }
    }

    ~Engine() { m_stop.request_stop(); }
    Q_DISABLE_COPY_MOVE(Engine)

    Rows candidate;
    Rows baseline;
    std::vector<Rent> rents;

private:
    /// A site, which the last of its jobs closes.
    struct Crew : Site {
        using Site::Site;
        std::atomic<size_t> jobs = 0;
    };

    void post(std::function<void()> news)
    {
        const std::scoped_lock lock(m_mutex);
        m_news.push_back(std::move(news));
        m_posted.notify_one();
    }

    void start(Crew& crew, const Share& share)
    {
        JobEvents events;
        events.progress = [this](const Progress& progress) { post([this, progress] { m_observer.progressed(progress); }); };
        events.log = [this](const QString& name, const QString& text) { post([this, name, text] { m_observer.logged(name, text); }); };
        events.glimpse = [this](const CaseResult& row) { post([this, row] { m_observer.glimpsed(row); }); };
        events.row = [this](const CaseResult& row, bool ofBaseline) { hear(row, ofBaseline); };
        events.ceilings = [this](const QString& name, const Device& device, const Ceilings& ceilings) {
            post([this, name, device, ceilings] { candidate.setCeilings(name, device, ceilings); });
        };
        events.fork = [this, &crew](const Share& other) {
            ++crew.jobs;
            post([this, &crew, other] { start(crew, other); });
        };
        ++m_running;
        m_threads.emplace_back([this, &crew, share, events] {
            try {
                TargetJob(m_request, crew, share, m_secrets, events).run();
            } catch (...) {
                post([error = std::current_exception()] { std::rethrow_exception(error); });
            }
            if (--crew.jobs == 0)
                post([this, ended = crew.close()] { rents.insert(rents.end(), ended.begin(), ended.end()); });
            post([this] { --m_running; });
        });
    }

    /// On the job's thread, so that --fail-fast stops it before its next case.
    void hear(CaseResult row, bool ofBaseline)
    {
        if (m_failedFast && row.status == Status::Cancelled) {
            row.error = "another case failed, and --fail-fast stopped the run";
        } else if (m_request.settings.failFast && !ofBaseline && row.failsRun() && !m_stop.stop_requested()) {
            m_failedFast = true;
            m_stop.request_stop();
        }
        post([this, row, ofBaseline] {
            (ofBaseline ? baseline : candidate).add(row);
            if (!ofBaseline)
                m_observer.finished(row);
        });
    }

    const Request& m_request;
    const Secrets& m_secrets;
    Observer& m_observer;
    remote::Prompter& m_prompter;
    std::stop_source m_stop;
    std::stop_callback<std::function<void()>> m_forward;
    std::mutex m_mutex;
    std::condition_variable m_posted;
    std::vector<std::function<void()>> m_news;
    int m_running = 0;
    std::atomic<bool> m_failedFast = false;
    std::list<Crew> m_crews;
    std::list<std::jthread> m_threads; ///< Last, so that they are joined first.
};

Run headerFor(const Request& request)
{
    const Project& project = request.candidate->project;
    Run run;
    run.started = QDateTime::currentDateTimeUtc();
    run.id = text("{}-{:06x}", run.started.toString("yyyyMMdd-hhmmss"), QRandomGenerator::global()->bounded(1 << 24));
    run.project = project.folder.absolutePath();
    run.seed = request.settings.seed;
    run.shard = request.settings.shard;
    if (run.shard)
        run.shard->plan = Portion(project, {}).plan();
    run.allowsInconclusive = request.settings.allowInconclusive;
    run.command = request.settings.command;
    run.allowsSkipped = project.allowsSkipped;
    run.definition = project.definition();
    run.files = request.candidate->payload.storedFiles();
    keepPrivate(run.files, project.folder);
    std::ranges::transform(request.targets, std::back_inserter(run.targets), fingerprintOf);
    return run;
}

/// As the project lists its cases, and each case on the targets in their order.
void sortRows(std::vector<CaseResult>& rows, const Request& request)
{
    QHash<QString, qsizetype> places;
    const auto place = [&](const QString& key) { return *places.insert(key, places.value(key, places.size())); };
    for (const Target& target : request.targets)
        place("target " + target.name);
    for (const Benchmark& benchmark : request.candidate->project.benchmarks) {
        place("benchmark " + benchmark.label());
        for (const PlannedCase& planned : planCases(benchmark, nominalDeviceFacts()))
            place(benchmark.label() + QChar(0) + identity(planned.shown));
    }
    std::multimap<std::array<qsizetype, 3>, CaseResult> sorted;
    for (CaseResult& row : rows) {
        const qsizetype benchmark = place("benchmark " + (places.contains("benchmark " + row.benchmark) ? row.benchmark : row.source));
        const std::array order{benchmark, place(row.benchmark + QChar(0) + identity(row.params)), place("target " + row.target)};
        sorted.emplace(order, std::move(row));
    }
    rows.clear();
    for (auto& [order, row] : sorted)
        rows.push_back(std::move(row));
}

Secrets secretsOf(const Request& request, const Run& header)
{
    Secrets secrets;
    for (const auto* targets : {&request.targets, &request.candidate->project.targets})
        for (const Target& target : *targets)
            secrets.add(target);
    secrets.add(header.files);
    secrets.add(request.candidate->project);
    if (!request.baseline)
        return secrets;
    // A saved baseline only names its private files, but its sides have found them.
    std::vector<StoredFile> files = request.baseline->files;
    for (StoredFile& file : files)
        for (const auto& side : file.isPrivate ? request.baseline->sides : std::span<const std::shared_ptr<const Side>>())
            if (const remote::File* found = side->payload.file(file.path))
                file.content = found->content;
    secrets.add(files);
    return secrets;
}

/// No job looks at a back end that the candidate has left, so these rows stand for its benchmarks.
void addAbandoned(std::vector<CaseResult>& rows, const Request& request, const Portion& portion)
{
    std::set<Backend> used;
    for (const Benchmark& benchmark : request.candidate->project.benchmarks)
        for (const Variant& variant : benchmark.variants)
            used.insert(variant.backend);
    for (const Backend backend : {Backend::Cuda, Backend::Hip, Backend::OpenCl, Backend::Program}) {
        Station station;
        station.backend = backend;
        station.device.backend = nameOf(backend);
        station.facts = nominalDeviceFacts();
        for (Trial& trial : used.contains(backend) ? std::vector<Trial>() : baselineTrials(request, {}, station, portion, {})) {
            trial.end(Status::Skipped, {});
            rows.push_back(trial.result);
        }
    }
}

void judgeByBaseline(Measured& measured, const Request& request, const Portion& portion)
{
    Run& run = measured.run;
    BaselineRecord baseline = *request.baseline; // NOLINT(cppcoreguidelines-slicing)
    if (baseline.stored)
        std::erase_if(*baseline.stored, [&](const CaseResult& row) { return !portion.holds(row); });
    std::vector<CaseResult> rows = request.reruns() ? measured.baseline : *baseline.stored;
    if (request.reruns())
        addAbandoned(rows, request, portion);
    judge(run, baseline, std::move(rows), request.judging());

    // What was only not chosen, as by a profile or by Watch, was not removed.
    const std::vector<Benchmark>& chosen = request.candidate->project.benchmarks;
    std::erase_if(run.comparison->removed, [&](const CaseResult& row) {
        const auto owns = [&](const Benchmark& each) { return each.rowName() == row.benchmark || each.rowName() == row.source; };
        return request.settings.profile || (baseline.lineage.of(row) != nullptr && std::ranges::none_of(chosen, owns));
    });
    addChangedFiles(run, baseline.files, baseline.definition);
}

} // namespace

Measured runRequest(const Request& request, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop)
{
    Measured measured{headerFor(request), {}};
    Run& run = measured.run;
    const Portion portion(request.candidate->project, request.settings.shard);
    const Secrets secrets = secretsOf(request, run);
    secrets.hide(run);
    Engine engine(request, secrets, observer, prompter, stop);
    engine.begin(run.id, portion);
    run.commit = currentCommit(request.candidate->project.folder); // git can be slow, so the hosts go first
    observer.started(run);
    engine.wait();
    run.rents = std::move(engine.rents);
    run.interrupted = stop.stop_requested();
    run.results = engine.candidate.take();
    sortRows(run.results, request);
    addRelatives(run.results);

    measured.baseline = engine.baseline.take();
    if (request.baseline)
        judgeByBaseline(measured, request, portion);
    else
        compareWithReferences(run.results, request.judging());
    secrets.hide(run);
    return measured;
}

} // namespace gpuci
