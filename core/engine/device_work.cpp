#include "core/engine/device_work.h"

#include "core/project/kind.h"

namespace gpuci {

DeviceWork::DeviceWork(DeviceContext context, CaseRuns cases)
    : runs(std::move(cases))
    , m_context(std::move(context))
{
}

size_t DeviceWork::activeKinds() const
{
    std::set<const BenchmarkKind*> active;
    for (const CaseRun& run : runs)
        if (run.active())
            active.insert(run.variant().kind);
    return active.size();
}

void DeviceWork::prepare(bool onlyExecutor)
{
    m_context.onlyExecutor = onlyExecutor;
    for (CaseRuns left = std::exchange(runs, {}); !left.empty();) {
        const BenchmarkKind* kind = left.front().variant().kind;
        Executor& executor = *m_executors.emplace_back(kind->makeExecutor(m_context));
        CaseRuns own;
        for (auto next = left.begin(); next != left.end();) {
            if (const auto run = next++; run->variant().kind == kind) {
                run->executor = &executor;
                own.splice(own.end(), left, run);
            }
        }
        executor.prepare(own);
        runs.splice(runs.end(), own);
    }
}

} // namespace gpuci
