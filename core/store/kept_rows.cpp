#include "core/store/kept_rows.h"

#include "core/plan/payload.h"
#include "core/plan/plan.h"

namespace gpuci {
namespace {

/// The cases that a definition plans, and which of them a row belongs to.
class Planned {
public:
    Planned(const QString& definition, const QDir& folder)
    {
        if (definition.isEmpty())
            return;
        const Project project = Project::readOld(parseYaml(definition.toUtf8(), "its definition"), folder);
        for (const Benchmark& benchmark : project.benchmarks) {
            QStringList& axes = m_axes[benchmark.rowName()] << "variant";
            for (const Variant& variant : benchmark.variants)
                axes << variant.matrix.names();
            for (const PlannedCase& planned : planCases(benchmark, nominalDeviceFacts()))
                cases << CaseId(benchmark.rowName(), planned.shown);
        }
    }

    CaseId caseOf(const CaseResult& row) const
    {
        const QString name = m_axes.contains(row.benchmark) || !m_axes.contains(row.source) ? row.benchmark : row.source;
        Parameters params = row.params;
        if (const auto axes = m_axes.constFind(name); axes != m_axes.constEnd())
            std::erase_if(params, [&](const Parameter& parameter) { return !axes->contains(parameter.name); });
        return {name, params};
    }

    bool has(const QString& benchmark) const { return m_axes.contains(benchmark); }

    QSet<CaseId> cases;

private:
    QHash<QString, QStringList> m_axes;
};

} // namespace

size_t keepOtherRows(Run& baseline, const std::vector<CaseResult>& attempted, const Run& old, const QDir& project)
{
    const Planned planned(baseline.definition, project);
    QSet<CaseId> missing = planned.cases;
    QSet<RowId> tried;
    QSet<QString> targets;
    for (const CaseResult& row : attempted) {
        missing.remove(planned.caseOf(row));
        tried << row.idOnModel();
        targets << row.target;
    }
    QSet<RowId> savedRows;
    QSet<RowId> savedCases;
    for (const CaseResult& row : baseline.results) {
        savedRows << row.idOnModel();
        savedCases << RowId{planned.caseOf(row), {}, row.device.name};
    }

    const std::vector<Snapshot> snapshots = old.snapshots();
    std::map<size_t, Planned> before;
    std::map<size_t, size_t> places;
    const size_t own = baseline.results.size();
    for (CaseResult row : old.results) {
        const Snapshot& snapshot = snapshots[std::min(row.snapshot, snapshots.size() - 1)];
        const RowId key = row.idOnModel();
        const bool replaced = targets.contains(row.target)
            && (savedRows.contains(key) || (savedCases.contains(RowId{planned.caseOf(row), {}, row.device.name}) && !tried.contains(key)));
        // A file that was named on the command line is in no later definition.
        const bool bare = !planned.has(row.source) && project.exists(row.source)
            && before.try_emplace(row.snapshot, snapshot.definition, project).first->second.has(row.source);
        const bool deleted = !baseline.definition.isEmpty() && missing.isEmpty() && !planned.cases.contains(planned.caseOf(row)) && !bare;
        if (replaced || deleted)
            continue;
        const auto [place, isNew] = places.try_emplace(row.snapshot, baseline.earlier.size() + 1);
        if (isNew)
            keepPrivate(baseline.earlier.emplace_back(snapshot).files, project);
        row.snapshot = place->second;
        baseline.results.push_back(std::move(row));
    }
    if (baseline.results.size() > own) // it is no longer just that run
        baseline.id += '-' + remote::contentHash(old.id.toUtf8()).left(4);
    return baseline.results.size() - own;
}

} // namespace gpuci
