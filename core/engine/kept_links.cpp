#include "core/engine/kept_links.h"

#include <condition_variable>

namespace gpuci {

KeptLinks::KeptLinks()
    : m_tending([this](const std::stop_token& stop) { tend(stop); })
{
}

std::unique_ptr<Link> KeptLinks::take(const Target& target, size_t slot, const std::set<Backend>& backends)
{
    std::unique_ptr<Link> link;
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::ranges::find_if(m_links, [&](const auto& each) { return each->isFor(target, slot); });
        if (found == m_links.end())
            return nullptr;
        link = std::move(*found);
        m_links.erase(found);
    }
    return link->worthKeeping() && link->serves(target, backends) ? std::move(link) : nullptr;
}

void KeptLinks::keep(std::unique_ptr<Link> link)
{
    if (!link->worthKeeping())
        return;
    link->startOver();
    const std::scoped_lock lock(m_mutex);
    m_links.push_back(std::move(link));
}

void KeptLinks::tend(const std::stop_token& stop)
{
    std::condition_variable_any never;
    std::unique_lock lock(m_mutex);
    while (!never.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
        std::erase_if(m_links, [](const std::unique_ptr<Link>& link) {
            try {
                link->job().keepAlive();
                return !link->worthKeeping();
            } catch (const remote::Error&) {
                return true;
            }
        });
    }
}

} // namespace gpuci
