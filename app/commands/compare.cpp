#include "app/commands/commands.h"
#include "app/terminal/result_view.h"
#include "core/store/stored_runs.h"

namespace gpuci::commands {

ExitCode compare(const Options& options)
{
    if (options.operands.size() != 2)
        throw InputError("compare takes two results: gpuci-app compare OLD NEW");
    prepareOutputs(options);
    Run run =
        compareStored(options.operands[0], options.operands[1], openProject(options.selection.config).folder, options.settings.threshold);
    run.allowsInconclusive = options.settings.allowInconclusive;
    run.command = options.settings.command;
    return present(run, options);
}

} // namespace gpuci::commands
