#pragma once

#include "core/engine/site.h"
#include "core/engine/survey.h"

#include <list>
#include <mutex>
#include <thread>

namespace gpuci {

/// A job on a target, and what its survey found. It can outlast the run that opened it.
struct Link {
    Target target;
    size_t slot = 0;
    std::stop_source stop = {}; ///< Whoever uses the link passes their own stop on to this.
    std::unique_ptr<remote::Host> host = {};
    std::unique_ptr<remote::Job> job = {};
    Survey survey = {};
    bool confirmed = false; ///< Its devices are known to be there.
    std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();
};

/// Holds links open between runs, which spares the next one its login and its survey. Whoever keeps it
/// until the answer is shown does not wait for the hosts to tidy up, either. Any thread may use it.
class KeptLinks {
public:
    KeptLinks();

    /// Null unless there is one to the same machine that has surveyed these back ends.
    std::unique_ptr<Link> take(const Target& target, size_t slot, const std::set<Backend>& backends);
    /// Closes it instead if it would cost money or a place in a queue, or holds a program's files.
    void keep(std::unique_ptr<Link> link);

private:
    void tend(const std::stop_token& stop);

    std::mutex m_mutex;
    std::list<std::unique_ptr<Link>> m_links;
    std::jthread m_tending; ///< Last, so that it ends first.
};

} // namespace gpuci
