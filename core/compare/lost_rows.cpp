#include "core/compare/lost_rows.h"

namespace gpuci {
namespace {

constexpr auto howToAccept =
    "If that is meant, save the baseline anew, or change the benchmark's definition; a key such as x-revision will do.";

bool hasFigure(const CaseResult& row)
{
    return row.status == Status::Pass && !row.pairing.added && !std::ranges::all_of(row.metrics, &Metric::counter);
}

class LostRows {
public:
    LostRows(Run& run, const Lineage& lineage)
        : m_run(run)
        , m_lineage(lineage)
    {
        for (const CaseResult& row : run.results) {
            m_present << RowId{row.caseId(), row.target, {}};
            if (row.status == Status::Pass)
                m_ranOn << RowId{caseOf(row), {}, row.device.name};
        }
    }

    /// Rows that were added earlier count first.
    void addEvidence(const std::vector<CaseResult>& rows)
    {
        auto& byCase = m_evidence.emplace_back();
        for (const CaseResult& row : rows) {
            if (!hasFigure(row))
                continue;
            byCase[caseOf(row)].push_back(&row);
            if (!row.source.isEmpty() && row.source != row.benchmark) {
                CaseResult unbuilt;
                std::tie(unbuilt.benchmark, unbuilt.source, unbuilt.params, unbuilt.device) =
                    std::tie(row.source, row.source, row.params, row.device);
                byCase[caseOf(unbuilt, true)].push_back(&row);
            }
        }
    }

    void mark()
    {
        std::vector<CaseResult> rows;
        QHash<RowId, bool> seen;
        for (CaseResult& row : std::exchange(m_run.results, {})) {
            const Ancestor* ancestor = m_lineage.of(row);
            const bool redefined = ancestor != nullptr && (ancestor->redefined || ancestor->guessed);
            const bool first = !std::exchange(seen[RowId{caseOf(row), row.target, {}}], true);
            const std::vector<const CaseResult*> before = first ? evidenceFor(row) : std::vector<const CaseResult*>();
            for (const CaseResult* old : before)
                m_former[RowId{old->caseId(), row.target, {}}] = old;
            std::vector<CaseResult> lost;
            if (row.status == Status::Timeout && row.failureAllowed && !before.empty()) {
                row.regressed = true;
                row.error.prepend("the baseline finished in time, but now ");
            } else if (row.status == Status::Skipped && !before.empty() && !redefined) {
                fail(row, "it is skipped: " + row.error);
            } else if (row.status == Status::Pass && !redefined) {
                lost = unprinted(row, before);
            }
            rows.push_back(std::move(row));
            std::ranges::move(lost, std::back_inserter(rows));
        }
        m_run.results = std::move(rows);
        std::erase_if(m_run.comparison->removed, [&](const CaseResult& row) { return m_lost.contains(row.caseId()); });
    }

private:
    /// Without the parameters that only running it gives, such as a timed block's name. Before it is built, a file's kernels are one case.
    CaseId caseOf(const CaseResult& row, bool unbuilt = false) const
    {
        Parameters params = row.params;
        if (const Ancestor* ancestor = m_lineage.of(row))
            std::erase_if(params, [&](const Parameter& each) {
                return each.name != "variant" && !ancestor->axes.contains(each.name)
                    && (unbuilt || each.name != "kernel" || row.source.isEmpty());
            });
        return {row.benchmark, params, row.device.backend};
    }

    std::vector<const CaseResult*> evidenceFor(const CaseResult& row) const
    {
        for (const auto& byCase : m_evidence) {
            std::vector<const CaseResult*> found = byCase.value(caseOf(row));
            // A row that found no device or toolchain is known only by its target.
            std::erase_if(found, [&](const CaseResult* old) {
                return old->device.name != row.device.name
                    && (row.device.name != "none" || old->target != row.target || m_run.allowsSkipped);
            });
            const auto elsewhere = [&](const CaseResult* old) { return old->target != row.target; };
            if (!std::ranges::all_of(found, elsewhere)
                || (row.status != Status::Pass && m_ranOn.contains(RowId{caseOf(row), {}, row.device.name})))
                std::erase_if(found, elsewhere);
            if (!found.empty())
                return found;
        }
        return {};
    }

    static void fail(CaseResult& row, const QString& what)
    {
        row.status = Status::RuntimeError;
        row.regressed = true;
        row.check = CheckState::Unchecked;
        row.error = text("the baseline measured it, but now {}\n{}", what.trimmed(), howToAccept);
        row.metrics.clear();
    }

    /// Fails the row if it has lost a metric, and gives a failed row for each sibling that has gone.
    std::vector<CaseResult> unprinted(CaseResult& row, const std::vector<const CaseResult*>& before)
    {
        std::vector<CaseResult> lost;
        if (const CaseResult* old = m_former.value(RowId{row.caseId(), row.target, {}}))
            for (const Metric& metric : old->metrics)
                if (!metric.counter && row.status == Status::Pass && std::ranges::count(row.metrics, metric.name, &Metric::name) == 0)
                    fail(row, text("its metric {} is no longer printed.", metric.name));
        for (const CaseResult* old : before) {
            if (const RowId key{old->caseId(), row.target, {}}; !m_present.contains(key)) {
                m_present << key;
                m_lost << old->caseId();
                CaseResult& gone = lost.emplace_back();
                std::tie(gone.benchmark, gone.params, gone.target, gone.device, gone.source, gone.failureAllowed) =
                    std::tie(row.benchmark, old->params, row.target, row.device, row.source, row.failureAllowed);
                fail(gone, "it is no longer printed.");
            }
        }
        return lost;
    }

    Run& m_run;
    const Lineage& m_lineage;
    std::vector<QHash<CaseId, std::vector<const CaseResult*>>> m_evidence;
    QHash<RowId, const CaseResult*> m_former;
    QSet<RowId> m_present;
    QSet<RowId> m_ranOn;
    QSet<CaseId> m_lost;
};

} // namespace

void markLostRows(Run& run, const std::vector<CaseResult>& measured, const std::vector<CaseResult>& saved, const Lineage& lineage)
{
    LostRows lost(run, lineage);
    lost.addEvidence(measured);
    lost.addEvidence(saved);
    lost.mark();
}

} // namespace gpuci
