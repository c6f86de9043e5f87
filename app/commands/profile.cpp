#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/result_view.h"
#include "core/plan/cases.h"

namespace gpuci::commands {
namespace {

void noteCasesLeftOut(const Project& chosen, const Selection& asked)
{
    Project whole = chosen;
    narrow(whole, asked);
    if (const size_t count = countCases(whole); count > countCases(chosen))
        console::note(text("Profiling {} of {} cases: the first of each variant. Choose with --param NAME=VALUE and --variant NAME.",
            countCases(chosen), count));
}

} // namespace

ExitCode profile(const Options& options)
{
    if (options.selection.subjects.isEmpty())
        throw InputError("name the benchmark or the kernel file to profile, such as: gpuci-app profile kernel.cu");
    prepareOutputs(options);
    Options narrowed = options;
    narrowed.selection.firstCases = true;
    Request request = judgedRequest(narrowed);
    request.settings.profile = true;
    request.settings.listCode = request.baseline.has_value();
    noteCasesLeftOut(request.candidate->project, options.selection);
    return withoutVerdict(present(runOnTerminal(request, options, false).run, options));
}

} // namespace gpuci::commands
