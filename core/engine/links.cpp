#include "core/engine/links.h"

#include <condition_variable>

namespace gpuci {
namespace {

/// After this, a host's compiler or driver may no longer be what the survey found.
constexpr std::chrono::minutes longestLink{15};

bool isFresh(const Link& link)
{
    return std::chrono::steady_clock::now() - link.opened < longestLink;
}

auto routeOf(const Target& target)
{
    return std::tie(target.provider, target.address, target.environment, target.container);
}

/// What is wrong with it may be mended by the next run, which must then look again.
bool isAiling(const Survey::value_type& entry)
{
    return entry.second.state == BackendSurvey::State::BrokenHarness || entry.second.state == BackendSurvey::State::NoDevice;
}

} // namespace

KeptLinks::KeptLinks()
    : m_tending([this](const std::stop_token& stop) { tend(stop); })
{
}

std::unique_ptr<Link> KeptLinks::take(const Target& target, size_t slot, const std::set<Backend>& backends)
{
    std::unique_ptr<Link> link;
    {
        const std::scoped_lock lock(m_mutex);
        const auto found =
            std::ranges::find_if(m_links, [&](const auto& each) { return each->target.name == target.name && each->slot == slot; });
        if (found == m_links.end())
            return nullptr;
        link = std::move(*found);
        m_links.erase(found);
    }
    const bool surveyed = std::ranges::all_of(backends, [&](Backend backend) { return link->survey.contains(backend); });
    return surveyed && routeOf(link->target) == routeOf(target) && !target.slurm && isFresh(*link) ? std::move(link) : nullptr;
}

void KeptLinks::keep(std::unique_ptr<Link> link)
{
    if (link->target.slurm || link->target.order || link->survey.contains(Backend::Program) || link->stop.stop_requested()
        || std::ranges::any_of(link->survey, isAiling))
        return;
    link->job->queue(". ./harness.sh\nstart_over");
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
                link->job->keepAlive();
                return !isFresh(*link);
            } catch (const remote::Error&) {
                return true;
            }
        });
    }
}

} // namespace gpuci
