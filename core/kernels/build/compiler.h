#pragma once

#include "core/host/host_api.h"

namespace gpuci {

/// Builds units on one host, as many at once as have been asked for.
class Compiler {
public:
    /// Unless it `waits`, it takes only the leases that are free.
    Compiler(HostApi& host, bool waits)
        : m_host(host)
        , m_waits(waits)
    {
    }

    /// Null if it is not built yet; the next buildWanted() then builds it.
    const Built* want(const Unit& unit, double timeout);
    size_t wanted() const { return m_wanted.size(); }
    void buildWanted();

private:
    HostApi& m_host;
    bool m_waits;
    std::map<QString, Unit> m_wanted;
    double m_timeout = 0;
    std::map<QString, Built> m_built;
};

} // namespace gpuci
