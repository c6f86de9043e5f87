#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/result_view.h"

namespace gpuci::commands {
namespace {

void noteCasesLeftOut(const ProjectSnapshot& candidate)
{
    size_t variants = 0;
    for (const Benchmark& benchmark : candidate.project.benchmarks)
        variants += benchmark.variants.size();
    if (const size_t count = candidate.plan.size(); count > variants)
        console::note(text(
            "Profiling {} of {} cases: the first of each variant. Choose with --param NAME=VALUE and --variant NAME.", variants, count));
}

} // namespace

ExitCode profile(const Options& options)
{
    if (options.selection.subjects.isEmpty())
        throw InputError("name the benchmark or the kernel file to profile, such as: gpuci-app profile kernel.cu");
    prepareOutputs(options);
    Request request = judgedRequest(options);
    request.settings.profile = true;
    request.settings.listCode = request.baseline.has_value();
    noteCasesLeftOut(*request.candidate);
    Engine engine;
    return withoutVerdict(present(runOnTerminal(engine, request, options, true).run, options));
}

} // namespace gpuci::commands
