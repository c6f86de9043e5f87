#include "views/running/runner.h"

namespace gpuci::views {
namespace {

/// Output that the window has not caught up with is dropped beyond this, so a chatty kernel cannot fill the memory.
constexpr qsizetype mostUnreadLog = 1 << 20;
constexpr qsizetype longestLogPiece = 1 << 15;
constexpr std::chrono::milliseconds slice{20};

/// A word for --target also matches labels and tags, but a tick means one machine.
void keepNamed(std::vector<Target>& targets, const QStringList& names)
{
    std::erase_if(targets, [&](const Target& target) { return !names.contains(target.name); });
    if (const Target local = Target::local(); names.contains(local.name) && std::ranges::count(targets, local.name, &Target::name) == 0)
        targets.push_back(local);
}

} // namespace

class Runner::Relay : public Observer {
public:
    explicit Relay(Runner* runner)
        : m_runner(runner)
    {
    }

    const Warn warn = [this](const QStringList& warnings) { pass(&Runner::warned, warnings); };

    void started(const Run& header) override { pass(&Runner::started, header); }
    void firstResult(const CaseResult& row) override { pass(&Runner::firstResult, row); }
    void progressed(const Progress& progress) override { pass(&Runner::progressed, progress); }
    void finished(const CaseResult& row) override { pass(&Runner::measured, row); }
    void searched(const Run& soFar) override { pass(&Runner::searched, soFar); }

    void logged(const QString& target, const QString& words) override
    {
        const bool flooded = m_runner->m_unreadLog > mostUnreadLog;
        if (std::exchange(m_flooded, flooded) && flooded)
            return;
        const QString leftOut = "(some output is left out)\n";
        const QString piece = flooded ? leftOut : words.size() > longestLogPiece ? leftOut + words.last(longestLogPiece) : words;
        m_runner->m_unreadLog += piece.size();
        m_runner->post([runner = m_runner, target, piece] {
            runner->m_unreadLog -= piece.size();
            Q_EMIT runner->logged(target, piece);
        });
    }

private:
    template <class News> void pass(void (Runner::*signal)(const News&), const News& news)
    {
        m_runner->post([runner = m_runner, signal, news] { (runner->*signal)(news); });
    }

    Runner* m_runner;
    bool m_flooded = false;
};

Runner::Runner(std::shared_ptr<Questions> questions, QObject* parent)
    : QObject(parent)
    , m_questions(std::move(questions))
{
    // News comes in slices of time, so that input and painting get their turn.
    m_breather.setSingleShot(true);
    connect(&m_breather, &QTimer::timeout, this, [this] { deliver(QDeadlineTimer(slice)); });
}

void Runner::start(const RunOrder& order, Scope scope)
{
    launch(order,
        [this, watch = scope == Scope::Changed ? m_watch : std::nullopt](
            Engine& engine, Request& request, Relay& relay, remote::Prompter& prompter, const std::stop_token& stop) {
            if (std::optional<Watch> next = watch) {
                request.candidate = next->affected(request.candidate);
                post([this, next] {
                    if (m_watch && !m_watching.busy())
                        m_watch = next;
                });
            }
            const auto run = std::make_shared<const Run>(measureAndRecord(engine, request, relay, prompter, stop, relay.warn).run);
            return [this, run] { Q_EMIT finished(run); };
        });
}

void Runner::profile(const RunOrder& order, const std::shared_ptr<const Run>& shown)
{
    launch(order, [this, shown](Engine& engine, Request& request, Relay& relay, remote::Prompter& prompter, const std::stop_token& stop) {
        const auto run = std::make_shared<const Run>(measureAndRecord(engine, request, relay, prompter, stop, relay.warn).run);
        return [this, run, toShow = withProfiles(shown, run)] { Q_EMIT profiled(*run, toShow); };
    });
}

void Runner::search(const RunOrder& order)
{
    launch(order, [this, order](Engine& engine, Request& request, Relay& relay, remote::Prompter& prompter, const std::stop_token& stop) {
        RequestLoop loop(engine, relay, prompter, stop);
        const auto run = std::make_shared<const Run>(
            order.range ? bisect(request, order.selection, *order.range, loop) : tune(request, order.tuning.value(), loop));
        record(*run, relay.warn);
        return [this, run] { Q_EMIT finished(run); };
    });
}

void Runner::launch(const RunOrder& order, const Work& work)
{
    const auto request = [this, order, work, engine = m_engine, holding = m_holding](const std::stop_token& stop) {
        Relay relay(this);
        Request made = makeRequest(order.selection, order.settings, relay.warn, stop);
        keepNamed(made.targets, order.selection.targets);
        useBaseline(made, order.baseline, order.selection, relay.warn);
        made.holdsMachines = holding;
        DialogPrompter prompter(m_questions, stop);
        return work(*engine, made, relay, prompter, stop);
    };
    m_running.start(
        request, [this](const std::function<void()>& announce) { end(announce); },
        [this](const QString& message) { end([&] { Q_EMIT failed(message); }); });
    Q_EMIT runningChanged(true);
}

void Runner::post(std::function<void()> news)
{
    const std::scoped_lock lock(m_mutex);
    if (m_news.empty())
        QMetaObject::invokeMethod(this, [this] { m_breather.start(0); }, Qt::QueuedConnection);
    m_news.push_back(std::move(news));
}

void Runner::deliver(QDeadlineTimer until)
{
    while (!until.hasExpired()) {
        std::unique_lock lock(m_mutex);
        if (m_news.empty())
            return;
        const std::function<void()> news = std::move(m_news.front());
        m_news.pop_front();
        lock.unlock();
        news();
    }
    m_breather.start(slice);
}

void Runner::end(const std::function<void()>& announce)
{
    deliver(QDeadlineTimer::Forever);
    releaseUnlessHeld();
    announce();
    Q_EMIT runningChanged(false);
    if (std::exchange(m_changed, false))
        Q_EMIT filesChanged();
    else if (m_watch && !m_watching.busy())
        awaitChange();
}

void Runner::watch(const std::optional<Selection>& selection)
{
    m_watching.drop();
    m_watch.reset();
    m_changed = false;
    m_holding = selection.has_value();
    if (!selection) {
        releaseUnlessHeld();
        return;
    }
    // Unlike select(), this runs none of the project's scripts.
    const auto gather = [chosen = *selection](const std::stop_token& /*stop*/) {
        const Project whole = openProject(chosen.config);
        const Project project = withChoices(whole, resolve(chosen.subjects, whole), chosen.subjects.isEmpty(), {});
        return Watch(project, Payload(project, DiskTree(project.folder)));
    };
    const auto begin = [this](Watch watch) {
        m_watch = std::move(watch);
        awaitChange();
    };
    // A project that is broken is watched for its mending.
    m_watching.start(gather, begin, [begin, file = selection->config](const QString& /*error*/) {
        const Project empty = Project::read({.where = {file}}, QFileInfo(file).dir());
        begin(Watch(empty, Payload(empty, DiskTree(empty.folder))));
    });
}

void Runner::releaseUnlessHeld()
{
    if (m_holding || running())
        return;
    m_releasing.start(
        [this, engine = std::exchange(m_engine, std::make_shared<Engine>())](const std::stop_token& /*stop*/) {
            post([this, rents = engine->release()] { Q_EMIT billed(rents); });
            return true;
        },
        [](bool) {}, [](const QString&) {});
}

/// The thread gets a copy of the watch, and hands it back with the changes in it.
void Runner::awaitChange()
{
    m_watching.start(
        [before = *m_watch](const std::stop_token& stop) {
            Watch watch = before;
            watch.waitForChange(stop);
            return watch;
        },
        [this](Watch watch) {
            m_watch = std::move(watch);
            m_changed = running();
            if (!running())
                Q_EMIT filesChanged();
        },
        [this](const QString& message) { Q_EMIT failed(message); });
}

} // namespace gpuci::views
