#include "core/import/import.h"

#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/result_view.h"
#include "core/store/baselines.h"
#include "core/store/git.h"
#include "core/store/history.h"
#include "core/store/stored_runs.h"

namespace gpuci::commands {
namespace {

void judge(Run& run, const Run& baseline, const Options& options)
{
    // An id ends in a hash of the files.
    if (baseline.id.section('-', -1) == run.id.section('-', -1))
        throw InputError(text("the baseline {} was made from these very files, so comparing them would show nothing. "
                              "Run the benchmark again for the new side.",
            options.baseline));
    judgeByStored(run, options.baseline, baseline, run.project, options.settings.threshold);
}

} // namespace

ExitCode importResults(const Options& options)
{
    if (options.selection.targets.size() > 1)
        throw InputError("import takes one --target: the name to give the machine");
    const QDir project = openProject(options.selection.config).folder;
    const Baselines baselines(project);
    if (!options.saveBaseline.isEmpty())
        baselines.requireFree(options.saveBaseline, options.replace);
    for (const auto& [format, destination] : options.reports)
        if (std::ranges::any_of(options.operands,
                [file = QFileInfo(destination)](const QString& path) { return file.exists() && file == QFileInfo(path); }))
            throw InputError({destination}, "it is one of the files to import, and would be lost. Write the report elsewhere.");
    prepareOutputs(options);

    Run run = importRun(options.operands, {options.selection.targets.value(0), options.device});
    run.project = project.absolutePath();
    run.commit = currentCommit(project);
    run.command = options.settings.command;
    run.allowsInconclusive = options.settings.allowInconclusive;
    if (!options.baseline.isEmpty())
        judge(run, baselines.load(options.baseline), options);
    try {
        History().complete(run);
    } catch (const InputError& error) {
        console::warn({text("{} This run is not recorded.", error.what())});
    }
    return withSaving(present(run, options), run, project, options);
}

} // namespace gpuci::commands
