#pragma once

#include "core/engine/link.h"

#include <list>
#include <mutex>
#include <thread>

namespace gpuci {

/// Holds links open between runs, which spares the next one its login and its survey. Whoever keeps it
/// until the answer is shown does not wait for the hosts to tidy up, either. Any thread may use it.
class KeptLinks {
public:
    KeptLinks();

    /// Null unless one serves.
    std::unique_ptr<Link> take(const Target& target, size_t slot, const std::set<Backend>& backends);
    /// Closes it instead, unless it is worth keeping.
    void keep(std::unique_ptr<Link> link);

private:
    void tend(const std::stop_token& stop);

    std::mutex m_mutex;
    std::list<std::unique_ptr<Link>> m_links;
    std::jthread m_tending; ///< Last, so that it ends first.
};

} // namespace gpuci
