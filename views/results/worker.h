#pragma once

#include <QThreadPool>
#include <stop_token>

namespace gpuci::views {

/// Runs jobs one after another on a thread of its own, and answers on the thread that owns it.
class Worker : public QObject {
public:
    Worker() { m_pool.setMaxThreadCount(1); }
    ~Worker() override
    {
        m_stop.request_stop();
        m_pool.waitForDone();
    }

    /// `job` takes a std::stop_token. `done` gets its result, unless cancel() came first.
    template <class Job, class Done> void run(Job job, Done done)
    {
        m_pool.start([this, job = std::move(job), done = std::move(done), stop = m_stop.get_token()] {
            if (stop.stop_requested())
                return;
            QMetaObject::invokeMethod(this, [done, stop, result = job(stop)] {
                if (!stop.stop_requested())
                    done(result);
            });
        });
    }

    void cancel() { std::exchange(m_stop, {}).request_stop(); }

    /// Lets go of something large on the other thread, where freeing it stalls nobody.
    void dispose(std::shared_ptr<const void> garbage)
    {
        m_pool.start([garbage = std::move(garbage)] { });
    }

private:
    QThreadPool m_pool;
    std::stop_source m_stop;
};

} // namespace gpuci::views
