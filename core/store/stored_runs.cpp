#include "core/store/stored_runs.h"

#include "core/compare/compare.h"
#include "core/insight/changes.h"
#include "core/store/baselines.h"
#include "core/store/history.h"

#include <QMultiHash>
#include <QRegularExpression>

namespace gpuci {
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

Run findRun(const QString& name, const QDir& project)
{
    static const QRegularExpression runId(R"(^(latest|\d{8}[\da-f-]*|baseline-[\da-f]+)$)");
    const Baselines baselines(project);
    if (QFileInfo(name).isFile() || baselines.names().contains(name))
        return baselines.load(name);
    if (name.contains(runId))
        return History().load(name, project.absolutePath());
    throw InputError(text("there is no result file, baseline or run named {}.{}", name, suggestion(name, baselines.names())));
}

Run compareStored(const QString& oldName, const QString& newName, const QDir& project, std::optional<double> threshold)
{
    const Run old = findRun(oldName, project);
    Run run = findRun(newName, project);
    const bool oneFile = QFileInfo::exists(oldName) && QFileInfo(oldName) == QFileInfo(newName);
    if (oneFile || (!old.id.isEmpty() && old.id == run.id && sameSamples(old, run)))
        throw InputError(
            text("{} and {} are the same run, so comparing them would show nothing. Measure again for the new side.", oldName, newName));

    run.comparison = compare(old.results, run.results, {threshold});
    run.comparison->baseline = oldName;
    addChangedFiles(run, old.files, old.definition);
    return run;
}

} // namespace gpuci
