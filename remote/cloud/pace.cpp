#include "remote/cloud/pace.h"

#include <condition_variable>
#include <mutex>

namespace gpuci::remote {

void Pace::pause(double seconds) const
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, second * seconds, [] { return false; });
    throwIfStopped(stop);
}

Backoff::Backoff(Pace pace, std::chrono::seconds limit)
    : m_pace(std::move(pace))
    , m_deadline(limit)
    , m_secondsLeft(static_cast<double>(limit.count()))
{
}

bool Backoff::spent() const
{
    return m_secondsLeft <= 0 || m_deadline.hasExpired();
}

bool Backoff::wait()
{
    if (spent())
        return false;
    m_step = std::min(m_step + 1, 10.0);
    m_secondsLeft -= m_step;
    m_pace.pause(m_step);
    return true;
}

} // namespace gpuci::remote
