#include "core/engine/engine.h"

#include "core/compare/ranking.h"
#include "core/engine/target_job.h"
#include "core/store/git.h"

#include <QRandomGenerator>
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

    std::vector<CaseResult> take() { return std::move(m_rows); }

private:
    std::vector<CaseResult> m_rows;
    QHash<QString, size_t> m_positions;
};

/// Gives each job a thread, and brings their news back to the calling one.
class Engine {
public:
    Engine(const Request& request, Observer& observer, remote::Prompter& prompter)
        : m_request(request)
        , m_observer(observer)
        , m_prompter(prompter)
    {
    }

    void run(const std::stop_token& stop)
    {
        const std::stop_callback forward(stop, [this] { m_stop.request_stop(); });
        for (const Target& target : m_request.targets)
            start(target, 0);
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

private:
    void post(std::function<void()> news)
    {
        const std::scoped_lock lock(m_mutex);
        m_news.push_back(std::move(news));
        m_posted.notify_one();
    }

    void start(const Target& target, size_t slot)
    {
        JobEvents events;
        events.progress = [this](const Progress& progress) { post([this, progress] { m_observer.progressed(progress); }); };
        events.log = [this](const QString& name, const QString& text) { post([this, name, text] { m_observer.logged(name, text); }); };
        events.row = [this](const CaseResult& row, bool ofBaseline) {
            post([this, row, ofBaseline] {
                (ofBaseline ? baseline : candidate).add(row);
                if (!ofBaseline)
                    m_observer.finished(row);
            });
        };
        events.fork = [this, &target](size_t other) { post([this, &target, other] { start(target, other); }); };
        ++m_running;
        m_threads.emplace_back([this, &target, slot, events] {
            try {
                TargetJob(m_request, target, slot, events, m_prompter).run(m_stop.get_token());
            } catch (...) {
                post([error = std::current_exception()] { std::rethrow_exception(error); });
            }
            post([this] { --m_running; });
        });
    }

    const Request& m_request;
    Observer& m_observer;
    remote::Prompter& m_prompter;
    std::stop_source m_stop;
    std::mutex m_mutex;
    std::condition_variable m_posted;
    std::vector<std::function<void()>> m_news;
    int m_running = 0;
    std::list<std::jthread> m_threads; ///< Last, so that they are joined first.
};

Run headerFor(const Request& request)
{
    const Project& project = request.candidate->project;
    Run run;
    run.started = QDateTime::currentDateTimeUtc();
    run.id = text("{}-{:06x}", run.started.toString("yyyyMMdd-hhmmss"), QRandomGenerator::global()->bounded(1 << 24));
    run.project = project.folder.absolutePath();
    run.commit = currentCommit(project.folder);
    run.seed = request.settings.seed;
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
    observer.started(run);
    Engine engine(request, observer, prompter);
    engine.run(stop);
    run.interrupted = stop.stop_requested();
    run.results = engine.candidate.take();
    sortRows(run.results, request);
    addRelatives(run.results);

    if (const auto& baseline = request.baseline) {
        measured.baseline = engine.baseline.take();
        if (baseline->stored)
            keepSavedOnly(measured.baseline, *baseline->stored);
        run.comparison = compare(
            baseline->side ? measured.baseline : baseline->stored.value_or(std::vector<CaseResult>()), run.results, request.judging());
        run.comparison->baseline = baseline->name;
    }
    return measured;
}

} // namespace gpuci
