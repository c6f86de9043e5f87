#pragma once

#include "record.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unistd.h>

namespace gpuci::harness {

/// Ends the process if it is still alive after `seconds`: nothing else stops a kernel that hangs.
class Deadline {
public:
    Deadline(int caseId, double seconds)
        : m_thread([this, caseId, seconds] {
            std::unique_lock lock(m_mutex);
            while (m_changed.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return m_met || m_renewed; })) {
                if (m_met)
                    return;
                m_renewed = false;
            }
            Record("failure").number("case", caseId).text("kind", "timeout").send();
            _exit(1);
        })
    {
    }

    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;

    ~Deadline()
    {
        set(m_met);
        m_thread.join();
    }

    /// The seconds count from now.
    void renew() { set(m_renewed); }

private:
    void set(bool& flag)
    {
        const std::lock_guard lock(m_mutex);
        flag = true;
        m_changed.notify_one();
    }

    std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_met = false;
    bool m_renewed = false;
    std::thread m_thread;
};

} // namespace gpuci::harness
