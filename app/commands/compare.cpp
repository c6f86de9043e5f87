#include "core/compare/compare.h"

#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/result_view.h"

#include <QMultiHash>

namespace gpuci::commands {
namespace {

bool sameSamples(const Run& a, const Run& b)
{
    QMultiHash<QString, const CaseResult*> byCase;
    for (const CaseResult& row : b.results)
        byCase.insert(row.caseKey(), &row);
    return std::ranges::all_of(a.results, [&](const CaseResult& row) {
        return std::ranges::any_of(byCase.values(row.caseKey()), [&](const CaseResult* other) {
            return std::ranges::equal(row.metrics, other->metrics, {}, &Metric::processes, &Metric::processes);
        });
    });
}

} // namespace

ExitCode compare(const Options& options)
{
    if (options.operands.size() != 2)
        throw InputError("compare takes two results: gpuci-app compare OLD NEW");
    prepareOutputs(options);
    const QString& oldName = options.operands[0];
    const Run old = findResult(oldName, options);
    Run run = findResult(options.operands[1], options);
    const bool oneFile = QFileInfo::exists(oldName) && QFileInfo(oldName) == QFileInfo(options.operands[1]);
    if (oneFile || (!old.id.isEmpty() && old.id == run.id && sameSamples(old, run)))
        throw InputError(text("{} and {} are the same run, so comparing them would show nothing. Measure again for the new side.", oldName,
            options.operands[1]));

    run.comparison = gpuci::compare(old.results, run.results, {options.settings.threshold});
    run.comparison->baseline = oldName;
    return present(run, options);
}

} // namespace gpuci::commands
