#pragma once

#include "runner.h"

namespace gpuci::harness {

/// Runs schedules in fresh processes, one after another. Several open the device at once and close it
/// at once, which is most of a process's time; none does either while another measures.
class Processes {
public:
    explicit Processes(Runtime& runtime)
        : m_runtime(runtime)
    {
    }

    /// Starts `count` processes that open the device before they have anything to measure.
    void standBy(const std::string& uuid, std::size_t count);
    /// At most `together` hold the device open at a time. Those that stand by go first.
    void run(const std::vector<std::string>& schedules, std::size_t together);

private:
    struct Child {
        std::string schedule;
        pid_t pid = 0;
        int socket = -1;
        std::string ending; ///< Set once it has ended.

        void reap();
    };

    void start(const std::string& uuid);
    void runWave(const std::vector<std::string>& schedules);
    /// Ends all but the first `kept`.
    void dismiss(std::size_t kept);

    Runtime& m_runtime;
    std::vector<Child> m_children;
};

} // namespace gpuci::harness
