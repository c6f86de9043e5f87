#include "core/engine/engine.h"

#include "core/compare/ranking.h"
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
    Engine(const Request& request, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop)
        : m_request(request)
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
                TargetJob(m_request, crew, share, events).run();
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

/// A stored baseline's sources also describe cases that it holds no result for. Those are no reference.
void keepSavedOnly(std::vector<CaseResult>& measured, const std::vector<CaseResult>& stored)
{
    QSet<QString> saved;
    for (const CaseResult& row : stored)
        if (row.status == Status::Pass)
            saved << row.caseKey() << row.source;
    std::erase_if(
        measured, [&](const CaseResult& row) { return !saved.contains(row.caseKey()) && !(row.failed() && saved.contains(row.source)); });
}

} // namespace

Measured runRequest(const Request& request, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop)
{
    Measured measured{headerFor(request), {}};
    Run& run = measured.run;
    const Portion portion(request.candidate->project, request.settings.shard);
    Engine engine(request, observer, prompter, stop);
    engine.begin(run.id, portion);
    run.commit = currentCommit(request.candidate->project.folder); // git can be slow, so the hosts go first
    observer.started(run);
    engine.wait();
    run.rents = std::move(engine.rents);
    run.interrupted = stop.stop_requested();
    run.results = engine.candidate.take();
    sortRows(run.results, request);
    addRelatives(run.results);

    if (const auto& baseline = request.baseline) {
        measured.baseline = engine.baseline.take();
        std::vector<CaseResult> stored = baseline->stored.value_or(std::vector<CaseResult>());
        if (baseline->stored)
            keepSavedOnly(measured.baseline, stored);
        std::erase_if(stored, [&](const CaseResult& row) { return !portion.holds(row); });
        run.comparison = compare(baseline->side ? measured.baseline : stored, run.results, request.judging());
        run.comparison->baseline = baseline->name;
        if (request.settings.profile)
            run.comparison->removed.clear(); // they were only not chosen
        addChangedFiles(run, baseline->files, baseline->definition);
    } else {
        compareWithReferences(run.results, request.judging());
    }
    return measured;
}

} // namespace gpuci
