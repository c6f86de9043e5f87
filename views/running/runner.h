#pragma once

#include "core/engine/requesting.h"
#include "core/plan/watch.h"
#include "views/common/background.h"
#include "views/machines/dialog_prompter.h"

#include <QDeadlineTimer>
#include <QTimer>
#include <deque>

namespace gpuci::views {

/// What the window's ticks and choices ask for.
struct RunOrder {
    Selection selection; ///< Its targets are exact names.
    Settings settings;
    BaselineChoice baseline;
};

/// Drives the engine on another thread, and brings its news to this one. It also watches files.
class Runner : public QObject {
    Q_OBJECT

public:
    enum class Scope { All, Changed };

    Runner(std::shared_ptr<Questions> questions, QObject* parent);

    void start(const RunOrder& order, Scope scope);
    /// finished() follows, once the remote work has ended.
    void stop() { m_running.stop(); }
    bool running() const { return m_running.busy(); }

    /// From now on filesChanged() tells, between runs, of a save to these benchmarks' files. Without a selection it stops watching.
    void watch(const std::optional<Selection>& selection);

Q_SIGNALS:
    void runningChanged(bool running);
    void started(const gpuci::Run& header);
    void progressed(const gpuci::Progress& progress);
    void logged(const QString& target, const QString& words);
    void measured(const gpuci::CaseResult& row);
    void warned(const QStringList& warnings);
    void finished(const std::shared_ptr<const gpuci::Run>& run);
    void failed(const QString& message);
    void filesChanged();

private:
    class Relay;

    void post(std::function<void()> news);
    void deliver(QDeadlineTimer until);
    void end();
    void awaitChange();

    std::shared_ptr<Questions> m_questions;
    std::mutex m_mutex;
    std::deque<std::function<void()>> m_news;
    std::atomic<qsizetype> m_unreadLog = 0;
    QTimer m_tick;
    std::optional<Watch> m_watch;
    bool m_changed = false;
    Background m_watching;
    Background m_running; ///< Last, so that its thread ends first.
};

} // namespace gpuci::views
