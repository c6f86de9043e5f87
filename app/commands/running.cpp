#include "app/commands/running.h"

#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/progress_view.h"
#include "app/terminal/terminal_prompter.h"
#include "core/format/wording.h"
#include "core/request/requesting.h"
#include "core/store/baselines.h"
#include "core/store/stored_runs.h"

namespace gpuci::commands {

Request requestFor(const Options& options)
{
    return makeRequest(options.selection, options.settings, console::warn, interruption());
}

Request judgedRequest(const Options& options)
{
    Request request = requestFor(options);
    if (!options.saveBaseline.isEmpty())
        Baselines(request.candidate->project.folder).requireFree(options.saveBaseline, options.replace);
    useBaseline(request, {options.baseline, options.against, options.stored}, options.selection, console::warn);
    const bool verdict = request.baseline || !options.saveBaseline.isEmpty();
    request.settings.processes = options.processes.value_or(verdict ? processesForVerdict : processesForFigure);
    return request;
}

Measured runOnTerminal(Engine& engine, const Request& request, const Options& options, bool record)
{
    static TerminalPrompter prompter; // --watch asks for a passphrase once
    ProgressView view(options.verbose, options.watch);
    return record ? measureAndRecord(engine, request, view, prompter, interruption(), console::warn)
                  : engine.measure(request, view, prompter, interruption());
}

Run findResult(const QString& name, const Options& options)
{
    return findRun(name, openProject(options.selection.config).folder);
}

bool saveAsBaseline(const QString& name, const Run& run, const QDir& project, const Options& options)
{
    if (const QString objection = Baselines::objectionTo(run); !objection.isEmpty() && !options.force) {
        console::error(text("the baseline {} was not saved: {}. To save it all the same, add --force.", name, objection));
        return false;
    }
    const Baselines baselines(project);
    const Baselines::Saved saved = baselines.save(name, run, options.replace);
    for (const QString& row : saved.leftOut)
        console::warn({"left out of the baseline: " + row});
    if (saved.rows == 0)
        console::error(text("the baseline {} was not saved: no case is fit to be a reference", name));
    else
        console::say(
            text("Saved {} as the baseline {} ({}){}", counted(static_cast<qsizetype>(saved.rows), "row"), name, baselines.path(name),
                saved.kept > 0 ? text(", which keeps {}", counted(static_cast<qsizetype>(saved.kept), "older row")) : ""));
    return saved.rows > 0;
}

ExitCode withSaving(ExitCode code, const Run& run, const QDir& project, const Options& options)
{
    if (options.saveBaseline.isEmpty() || run.interrupted)
        return code;
    return saveAsBaseline(options.saveBaseline, run, project, options) || code != ExitCode::Passed ? code : ExitCode::Failed;
}

} // namespace gpuci::commands
