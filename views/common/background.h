#pragma once

#include "remote/error.h"

#include <QObject>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

namespace gpuci::views {

/// Does blocking work on another thread, and brings its outcome back to this one. New work
/// supersedes the last, which is stopped and whose outcome is dropped.
class Background : public QObject {
public:
    using Failed = std::function<void(const QString&)>;

    Background() = default;
    Q_DISABLE_COPY_MOVE(Background)
    /// Stops the work, and waits for it.
    ~Background() override;

    /// `work` takes a stop token. `done` gets what it returns, or else `failed` the message of what it throws.
    template <class Work, class Done> void start(const Work& work, const Done& done, const Failed& failed)
    {
        launch(
            [work, done](const std::stop_token& stop) -> Outcome {
                return [done, result = std::make_shared<decltype(work(stop))>(work(stop))] { done(std::move(*result)); };
            },
            failed);
    }

    /// Asks the work to end early. Its outcome still comes.
    void stop();
    /// The same, and its outcome is dropped.
    void drop();
    bool busy() const { return m_awaited != 0; }
    /// Lets go of something on another thread, where a slow destructor stalls nobody.
    void dispose(std::shared_ptr<const void> garbage);

private:
    using Outcome = std::function<void()>;

    void launch(const std::function<Outcome(const std::stop_token&)>& work, const Failed& failed);

    std::map<int, std::jthread> m_threads;
    int m_launched = 0;
    int m_awaited = 0;
};

/// For a worker: has `ask` called on the thread of `context` with a function that takes the
/// answer, and waits for that. Throws remote::Cancelled if it is stopped first.
template <class Answer, class Ask> Answer awaitAnswer(QObject* context, const std::stop_token& stop, const Ask& ask)
{
    struct Letterbox {
        std::mutex mutex;
        std::condition_variable_any filled;
        std::optional<Answer> answer;
    };
    const auto box = std::make_shared<Letterbox>();
    const std::function<void(Answer)> reply = [box](Answer answer) {
        const std::scoped_lock lock(box->mutex);
        box->answer.emplace(std::move(answer));
        box->filled.notify_one();
    };
    QMetaObject::invokeMethod(
        context,
        [ask, reply, stop] {
            if (!stop.stop_requested())
                ask(reply);
        },
        Qt::QueuedConnection);
    std::unique_lock lock(box->mutex);
    if (!box->filled.wait(lock, stop, [&] { return box->answer.has_value(); }))
        throw remote::Cancelled();
    return std::move(*box->answer);
}

} // namespace gpuci::views
