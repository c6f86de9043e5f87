#pragma once

#include "core/request/watch.h"
#include "views/common/background.h"
#include "views/machines/dialog_prompter.h"
#include "views/running/profiled_run.h"
#include "views/running/run_order.h"

#include <QDeadlineTimer>
#include <QTimer>
#include <deque>

namespace gpuci::views {

/// Drives the engine on another thread, and brings its news to this one. It also watches files.
class Runner : public QObject {
    Q_OBJECT

public:
    enum class Scope { All, Changed };

    Runner(std::shared_ptr<Questions> questions, QObject* parent);

    void start(const RunOrder& order, Scope scope);
    /// For an order that profiles a row of `shown`. It ends in profiled().
    void profile(const RunOrder& order, const std::shared_ptr<const Run>& shown);
    /// For an order that tunes or bisects. It tells of its course in searched(), and ends in finished().
    void search(const RunOrder& order);
    /// finished() or profiled() follows, once the remote work has ended.
    void stop() { m_running.stop(); }
    bool running() const { return m_running.busy(); }

    /// From now on filesChanged() tells, between runs, of a save to these benchmarks' files, and machines are held from
    /// one run to the next. Without a selection it stops watching.
    void watch(const std::optional<Selection>& selection);

Q_SIGNALS:
    void runningChanged(bool running);
    void started(const gpuci::Run& header);
    void progressed(const gpuci::Progress& progress);
    void logged(const QString& target, const QString& words);
    void firstResult(const gpuci::CaseResult& row);
    void measured(const gpuci::CaseResult& row);
    void searched(const gpuci::Run& soFar);
    void warned(const QStringList& warnings);
    void finished(const std::shared_ptr<const gpuci::Run>& run);
    void profiled(const gpuci::Run& run, const gpuci::views::ProfiledRun& toShow);
    void failed(const QString& message);
    void filesChanged();
    /// Of machines that were held for Watch.
    void billed(const std::vector<gpuci::Rent>& rents);

private:
    class Relay;

    /// Gets the request, and returns what is to happen on this thread at the end.
    using Work = std::function<std::function<void()>(Engine&, Request&, Relay&, remote::Prompter&, const std::stop_token&)>;

    void launch(const RunOrder& order, const Work& work);
    void post(std::function<void()> news);
    void deliver(QDeadlineTimer until);
    void end(const std::function<void()>& announce);
    void awaitChange();
    void releaseUnlessHeld();

    std::shared_ptr<Questions> m_questions;
    std::mutex m_mutex;
    std::deque<std::function<void()>> m_news;
    std::atomic<qsizetype> m_unreadLog = 0;
    QTimer m_breather;
    std::shared_ptr<Engine> m_engine = std::make_shared<Engine>();
    bool m_holding = false;
    Background m_releasing;
    std::optional<Watch> m_watch;
    bool m_changed = false;
    Background m_watching;
    Background m_running; ///< Last, so that its thread ends first.
};

} // namespace gpuci::views
