#include "core/kernels/build/compiler.h"

namespace gpuci {

const Built* Compiler::want(const Unit& unit, double timeout)
{
    const QString name = unit.name();
    if (const auto found = m_built.find(name); found != m_built.end())
        return &found->second;
    m_wanted.try_emplace(name, unit);
    m_timeout = std::max(m_timeout, timeout);
    return nullptr;
}

void Compiler::buildWanted()
{
    std::map<Backend, std::vector<Unit>> byBackend;
    for (auto& [name, unit] : std::exchange(m_wanted, {}))
        byBackend[unit.toolchain.backend].push_back(std::move(unit));
    for (const auto& [backend, units] : byBackend)
        for (const Built& built : m_host.build(units, m_timeout, m_waits))
            m_built.emplace(built.name, built);
}

} // namespace gpuci
