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
            if (m_changed.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return m_met; }))
                return;
            Record("failure").number("case", caseId).text("kind", "timeout").send();
            _exit(1);
        })
    {
    }

    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;

    ~Deadline()
    {
        {
            const std::lock_guard lock(m_mutex);
            m_met = true;
        }
        m_changed.notify_one();
        m_thread.join();
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_met = false;
    std::thread m_thread;
};

} // namespace gpuci::harness
