#pragma once

#include "core/host/host_api.h"

namespace gpuci {

/// An open job on a host, and what its survey found. It can serve one request after another.
class HostConnection {
public:
    using Reach = std::function<std::unique_ptr<remote::Host>(const remote::Notice& progress)>;

    HostConnection(const Reach& reach, const remote::Environment& environment, const std::stop_token& stop, remote::Notice progress);
    Q_DISABLE_COPY_MOVE(HostConnection)
    ~HostConnection() = default;

    /// Offers the host these files, and surveys it unless an earlier request has.
    const Survey& survey(const SurveyScope& scope, const std::vector<const remote::FileBundle*>& bundles = {});
    void remember(const HostDevice& device, const Ceilings& ceilings);
    /// Clears away what a request left.
    void rest();
    void resume(remote::Notice progress) { m_progress = std::move(progress); }

    HostApi& api() { return m_api; }
    bool isReused() const { return m_reused; }
    std::chrono::steady_clock::duration age() const { return std::chrono::steady_clock::now() - m_opened; }

private:
    std::chrono::steady_clock::time_point m_opened = std::chrono::steady_clock::now();
    remote::Notice m_progress; ///< That of the request which it now serves.
    remote::Notice m_forward = [this](const QString& activity) { m_progress(activity); };
    std::unique_ptr<remote::Host> m_host;
    HostApi m_api;
    Survey m_survey;
    bool m_reused = false;
};

} // namespace gpuci
