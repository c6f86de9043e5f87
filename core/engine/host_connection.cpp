#include "core/engine/host_connection.h"

namespace gpuci {
namespace {

/// A smaller bundle is sent sooner than the host can say that it lacks it.
constexpr qint64 bytesWorthAsking = 1 << 18;

} // namespace

HostConnection::HostConnection(
    const Reach& reach, const remote::Environment& environment, const std::stop_token& stop, remote::Notice progress)
    : m_progress(std::move(progress))
    , m_host(reach(m_forward))
    , m_api(*m_host, environment, stop, m_forward)
{
}

const Survey& HostConnection::survey(const SurveyScope& scope, const std::vector<const remote::FileBundle*>& bundles)
{
    // A fault may have been mended since, and a survey of compilers alone has no devices.
    const bool known = std::ranges::all_of(scope.backends, [&](Backend backend) {
        using State = BackendSurvey::State;
        const auto found = m_survey.find(backend);
        return found != m_survey.end()
            && (!found->second.devices.empty() || found->second.state == State::NoCompiler || found->second.state == State::NoDriver);
    });
    for (const remote::FileBundle* bundle : bundles)
        if (!known || bundle->size() > bytesWorthAsking)
            m_api.offer(*bundle);
    if (known) {
        m_api.sync();
    } else {
        m_progress("looking for devices");
        m_survey = m_api.survey(scope);
    }
    return m_survey;
}

void HostConnection::remember(const HostDevice& device, const Ceilings& ceilings)
{
    for (HostDevice& surveyed : m_survey[device.backend].devices)
        if (surveyed.device.uuid == device.device.uuid)
            surveyed.device.ceilings = ceilings;
}

void HostConnection::rest()
{
    m_progress = [](const QString&) { };
    m_reused = true;
    m_api.startOver();
}

} // namespace gpuci
