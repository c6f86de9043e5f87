#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/result_view.h"
#include "core/engine/kept_links.h"
#include "core/plan/watch.h"

namespace gpuci::commands {
namespace {

ExitCode runOnce(const Request& request, const Options& options)
{
    const Run run = runOnTerminal(request, options, true).run;
    return withSaving(present(run, options), run, request.candidate->project.folder, options);
}

ExitCode watch(const Options& options, const std::shared_ptr<KeptLinks>& links)
{
    Request request = judgedRequest(options, links);
    Watch files(*request.candidate);
    runOnce(request, options);
    while (!interruption().stop_requested()) {
        console::note("Watching for changes; Ctrl-C stops.");
        if (!files.waitForChange(interruption()))
            break;
        try {
            request = judgedRequest(options, links);
            request.candidate = files.affected(*request.candidate);
            runOnce(request, options);
        } catch (const InputError& error) {
            console::error(error.what());
        }
    }
    return ExitCode::Interrupted;
}

} // namespace

ExitCode test(const Options& options)
{
    prepareOutputs(options);
    const auto links = std::make_shared<KeptLinks>();
    return options.watch ? watch(options, links) : runOnce(judgedRequest(options, links), options);
}

} // namespace gpuci::commands
