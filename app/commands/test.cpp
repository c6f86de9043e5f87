#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/result_view.h"
#include "core/request/watch.h"

namespace gpuci::commands {
namespace {

ExitCode runOnce(Engine& engine, const Request& request, const Options& options)
{
    const Run run = runOnTerminal(engine, request, options, true).run;
    return withSaving(present(run, options), run, request.candidate->project.folder, options);
}

ExitCode watch(Engine& engine, const Options& options)
{
    Request request = judgedRequest(options);
    Watch files(request.candidate->project, request.candidate->payload);
    request.holdsMachines = true;
    runOnce(engine, request, options);
    while (!interruption().stop_requested()) {
        console::note("Watching for changes; Ctrl-C stops.");
        if (!files.waitForChange(interruption()))
            break;
        try {
            request = judgedRequest(options);
            request.candidate = files.affected(request.candidate);
            request.holdsMachines = true;
            runOnce(engine, request, options);
        } catch (const InputError& error) {
            console::error(error.what());
        }
    }
    printRents(engine.release());
    return ExitCode::Interrupted;
}

} // namespace

ExitCode test(const Options& options)
{
    prepareOutputs(options);
    Engine engine;
    return options.watch ? watch(engine, options) : runOnce(engine, judgedRequest(options), options);
}

} // namespace gpuci::commands
