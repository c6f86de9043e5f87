#include "core/digest/digest.h"

namespace gpuci {

std::vector<Gpu> gpusOf(const std::vector<CaseResult>& results)
{
    std::vector<Gpu> gpus;
    for (const CaseResult& row : results)
        if (const Gpu gpu{row.target, row.device.name};
            (!gpu.model.isEmpty() || row.status == Status::Pass) && std::ranges::count(gpus, gpu) == 0)
            gpus.push_back(gpu);
    return gpus;
}

Digest::Digest(std::shared_ptr<const Run> run, std::vector<Row> rows, bool finished)
    : m_run(std::move(run))
    , m_rows(std::move(rows))
{
    std::vector<CaseResult> briefs;
    briefs.reserve(m_rows.size());
    for (const Row& row : m_rows)
        briefs.push_back(*row.brief);
    if (finished)
        m_outcome.emplace(*m_run, m_run->allowsInconclusive);
    else
        addRelatives(briefs);

    const std::vector<Rank> rivals = rankRivals(briefs);
    const std::vector<Rank> devices = rankDevices(briefs);
    for (size_t i = 0; i < m_rows.size(); ++i) {
        m_rows[i].amongRivals = rivals[i];
        m_rows[i].amongGpus = devices[i];
        for (Figure& figure : m_rows[i].figures)
            figure.setRelative(briefs[i].metrics[static_cast<size_t>(figure.metric - m_rows[i].result->metrics.data())].relative);
    }
    m_gpus = gpusOf(briefs);
    index();
    sortEntries();
}

void Digest::index()
{
    for (Row& row : m_rows) {
        // A row that never reached a device goes with its target's.
        if (std::ranges::count(m_gpus, row.gpu) == 0) {
            if (const auto known = std::ranges::find(m_gpus, row.gpu.target, &Gpu::target); known != m_gpus.end())
                row.gpu = *known;
            else
                m_gpus.push_back(row.gpu);
        }
        if (m_byKey.contains(row.key)) // other tools' files may repeat a row
            row.key += '\n' + QString::number(&row - m_rows.data());
        m_byKey[row.key] = &row;
        std::vector<const Row*>& sameCase = m_byCase[row.caseId];
        if (sameCase.empty())
            m_cases.push_back(&row);
        sameCase.push_back(&row);
    }
    for (std::vector<const Row*>& sameCase : m_byCase)
        std::ranges::stable_sort(sameCase, {}, [&](const Row* row) { return std::ranges::find(m_gpus, row->gpu); });
}

void Digest::sortEntries()
{
    for (const Row* first : m_cases) {
        for (const Row* row : sameCase(*first)) {
            for (const Figure& figure : row->figures)
                m_entries.push_back({row, &figure});
            if (row->figures.empty())
                m_entries.push_back({row});
        }
    }
    std::ranges::stable_sort(
        m_entries, {}, [](const Entry& entry) { return gravityOrder(*entry.row->result, entry.figure ? entry.figure->metric : nullptr); });
}

std::vector<Entry> Digest::sameBenchmark(const Entry& entry) const
{
    std::vector<Entry> found;
    for (const Row& row : m_rows)
        if (row.result->benchmark == entry.row->result->benchmark && row.result->status != Status::Skipped)
            found.push_back({&row, row.figure(entry.metricName())});
    return found;
}

} // namespace gpuci
