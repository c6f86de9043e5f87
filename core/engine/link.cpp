#include "core/engine/link.h"

namespace gpuci {
namespace {

/// After this, a host's compiler or driver may no longer be what the survey found.
constexpr std::chrono::minutes longestLink{15};
/// A smaller parcel is sent sooner than the host can say that it lacks it.
constexpr qint64 bytesWorthAsking = 1 << 18;

auto routeOf(const Target& target)
{
    return std::tie(target.provider, target.address, target.environment, target.container);
}

bool isAiling(const Survey::value_type& entry)
{
    return entry.second.state == BackendSurvey::State::BrokenHarness || entry.second.state == BackendSurvey::State::NoDevice;
}

} // namespace

Link::Link(Target target, size_t slot)
    : m_target(std::move(target))
    , m_slot(slot)
{
}

void Link::open(Site& site, const Needs& needs, const remote::Notice& progress)
{
    if (m_job) {
        for (const remote::Parcel* parcel : needs.parcels)
            if (parcel->size() > bytesWorthAsking)
                m_job->offer(*parcel);
        m_job->finish({});
        return;
    }
    progress("connecting");
    m_host = site.host(progress);
    m_job = std::make_unique<remote::Job>(*m_host, m_target.environment, m_stop.get_token());
    progress("looking for devices");
    for (const remote::Parcel* parcel : needs.parcels)
        m_job->offer(*parcel);
    // Slurm hands out other cards each time, `all` would start a job for each recalled one, and a program's are listed quickly.
    m_confirmed = m_target.slurm || m_target.device == "all" || needs.backends == std::set{Backend::Program};
    m_survey = gpuci::survey(
        *m_job, needs.backends, needs.compilerOnly, progress, m_confirmed ? Devices::Probed : Devices::Recalled, needs.measures);
}

bool Link::confirm(const Needs& needs, const remote::Notice& progress)
{
    if (std::exchange(m_confirmed, true) || confirmSurvey(*m_job))
        return true;
    startOver();
    m_survey = gpuci::survey(*m_job, needs.backends, needs.compilerOnly, progress);
    return false;
}

void Link::startOver()
{
    m_job->queue(". ./harness.sh\nstart_over");
}

void Link::remember(const Station& station, const Ceilings& ceilings)
{
    for (Station& surveyed : m_survey[station.backend].stations)
        if (surveyed.device.uuid == station.device.uuid)
            surveyed.device.ceilings = ceilings;
}

bool Link::serves(const Target& target, const std::set<Backend>& backends) const
{
    return routeOf(target) == routeOf(m_target) && !target.slurm
        && std::ranges::all_of(backends, [this](Backend backend) { return m_survey.contains(backend); });
}

bool Link::worthKeeping() const
{
    return !m_stop.stop_requested() && std::chrono::steady_clock::now() - m_opened < longestLink && !m_target.slurm && !m_target.order
        && !m_survey.contains(Backend::Program) && std::ranges::none_of(m_survey, isAiling);
}

} // namespace gpuci
