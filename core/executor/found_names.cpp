#include "core/executor/found_names.h"

#include "core/compare/renames.h"

namespace gpuci {
namespace {

void followKernels(CaseRuns& runs, const Baseline& record)
{
    QSet<CaseId> saved;
    for (const CaseResult& row : record.stored ? *record.stored : std::span<const CaseResult>())
        saved << row.caseId();
    std::array<QSet<CaseId>, 2> keys; // the baseline's, and the candidate's
    for (const CaseRun& run : runs)
        keys.at(run.isCandidate() ? 1 : 0) << run.result.caseId();

    // A kernel's row has other names once its file has one more kernel, or a benchmark of its own.
    const auto kernelOf = [](const CaseRun& run) { return CaseId(run.result.source + ':' + run.entry, run.planned.shown); };
    QMultiHash<CaseId, const CaseResult*> gained;
    std::vector<const CaseResult*> candidate;
    for (const CaseRun& run : runs) {
        if (run.isCandidate())
            candidate.push_back(&run.result);
        if (run.isCandidate() && !run.result.source.isEmpty() && !keys[0].contains(run.result.caseId()))
            gained.insert(kernelOf(run), &run.result);
    }
    std::vector<CaseResult*> baseline;
    for (CaseRun& run : runs) {
        if (run.isCandidate())
            continue;
        CaseResult& row = *baseline.emplace_back(&run.result);
        if (record.stored && run.oneOfSeveral && !saved.contains(row.caseId()))
            row.pairing.added = true;
        const CaseResult* heir = gained.count(kernelOf(run)) == 1 ? gained.value(kernelOf(run)) : nullptr;
        if (heir != nullptr && run.active() && !keys[1].contains(row.caseId()) && identity(heir->inputs) == identity(row.inputs))
            std::tie(row.benchmark, row.params) = std::tie(heir->benchmark, heir->params);
    }
    guessRenames(baseline, candidate, record.lineage);
}

} // namespace

void settleFoundNames(const std::vector<CaseRuns*>& devices, const std::optional<Baseline>& baseline)
{
    std::map<std::pair<const ProjectSnapshot*, QString>, std::set<const Benchmark*>> owners;
    for (const CaseRuns* runs : devices)
        for (const CaseRun& run : *runs)
            owners[{run.snapshot, run.result.benchmark}].insert(run.planned.benchmark);
    for (CaseRuns* runs : devices) {
        for (CaseRun& run : *runs)
            if (run.planned.benchmark->name.isEmpty() && owners[{run.snapshot, run.result.benchmark}].size() > 1)
                run.result.benchmark.prepend(run.result.source + ':');
        if (baseline && !baseline->snapshots.empty())
            followKernels(*runs, *baseline);
    }
}

} // namespace gpuci
