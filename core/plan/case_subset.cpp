#include "core/plan/case_subset.h"

#include "remote/file_bundle.h"

namespace gpuci {

CaseSubset::CaseSubset(const ProjectSnapshot& candidate, const std::optional<Shard>& shard)
{
    for (const Benchmark& benchmark : candidate.project.benchmarks) {
        m_divisible = m_divisible && !benchmark.name.isEmpty();
        const std::vector<PlannedCase>& cases = candidate.plan.casesOf(benchmark);
        QStringList dividing = benchmark.variants.front().matrix.names();
        if (benchmark.variants.size() > 1)
            for (const PlannedCase& planned : cases)
                dividing.removeIf([&](const QString& name) { return findParameter(planned.shown, name) == nullptr; });
        m_dividing[benchmark.label()] = dividing;
        for (const PlannedCase& planned : cases)
            if (const QString group = groupOf(benchmark.label(), planned.shown); !m_positions.contains(group))
                m_positions.insert(group, static_cast<size_t>(m_positions.size()));
    }
    if (shard)
        *this = part(*shard);
}

CaseSubset CaseSubset::part(const Shard& shard) const
{
    CaseSubset smaller = *this;
    smaller.m_first += m_stride * static_cast<size_t>(shard.index - 1);
    smaller.m_stride *= static_cast<size_t>(shard.count);
    return smaller;
}

size_t CaseSubset::groups() const
{
    return m_divisible ? (static_cast<size_t>(m_positions.size()) + m_stride - 1 - m_first) / m_stride : 1;
}

bool CaseSubset::holds(const PlannedCase& planned) const
{
    return holds(groupOf(planned.benchmark->label(), planned.shown));
}

bool CaseSubset::holds(const CaseResult& row) const
{
    // A bare file's rows go by their kernels' names.
    return holds(groupOf(!m_dividing.contains(row.benchmark) && m_dividing.contains(row.source) ? row.source : row.benchmark, row.params));
}

QString CaseSubset::fingerprint() const
{
    QStringList groups(m_positions.size());
    for (auto group = m_positions.begin(); group != m_positions.end(); ++group)
        groups[static_cast<qsizetype>(group.value())] = group.key();
    return remote::contentHash(groups.join('\n').toUtf8());
}

QString CaseSubset::groupOf(const QString& benchmark, Parameters params) const
{
    const QStringList dividing = m_dividing.value(benchmark);
    std::erase_if(params, [&](const Parameter& parameter) { return !dividing.contains(parameter.name); });
    return benchmark + QChar(0) + identity(std::move(params));
}

bool CaseSubset::holds(const QString& group) const
{
    // A case that only the baseline has, or only some device, was not dealt out. The first parts get those.
    const auto known = m_positions.constFind(group);
    return (known != m_positions.constEnd() ? *known : 0) % m_stride == m_first;
}

} // namespace gpuci
