#include "app/commands/running.h"

#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/progress_view.h"
#include "app/terminal/terminal_prompter.h"
#include "core/engine/requesting.h"
#include "core/store/baselines.h"
#include "core/store/stored_runs.h"

namespace gpuci::commands {

Request requestFor(const Options& options)
{
    return makeRequest(options.selection, options.settings, console::warn, interruption());
}

Request judgedRequest(const Options& options, const std::shared_ptr<KeptLinks>& links)
{
    Request request = requestFor(options);
    request.links = links;
    const Project& project = request.candidate->project;
    if (!options.saveBaseline.isEmpty())
        Baselines(project.folder).requireFree(options.saveBaseline, options.replace);
    request.baseline = chosenBaseline({options.baseline, options.against, options.stored}, project, options.selection, console::warn);
    const bool verdict = request.baseline || !options.saveBaseline.isEmpty();
    request.settings.processes = options.processes.value_or(verdict ? processesForVerdict : processesForFigure);
    return request;
}

Measured runOnTerminal(const Request& request, const Options& options, bool record)
{
    static TerminalPrompter prompter; // --watch asks for a passphrase once
    ProgressView view(options.verbose, options.watch);
    return record ? runRecorded(request, view, prompter, interruption(), console::warn)
                  : runRequest(request, view, prompter, interruption());
}

Run findResult(const QString& name, const Options& options)
{
    return findRun(name, openProject(options.selection.config).folder);
}

bool saveAsBaseline(const QString& name, const Run& run, const QDir& project, bool replace)
{
    const Baselines baselines(project);
    const Baselines::Saved saved = baselines.save(name, run, replace);
    for (const QString& row : saved.leftOut)
        console::warn({"left out of the baseline: " + row});
    if (saved.rows == 0)
        console::error(text("the baseline {} was not saved: no case is fit to be a reference", name));
    else
        console::say(text("Saved {} {} as the baseline {} ({})", saved.rows, saved.rows == 1 ? "row" : "rows", name, baselines.path(name)));
    return saved.rows > 0;
}

} // namespace gpuci::commands
