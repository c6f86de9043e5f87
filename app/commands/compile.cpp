// The commands that only build.

#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/result_view.h"
#include "core/store/baselines.h"

#include <QRegularExpression>

namespace gpuci::commands {
namespace {

Request buildRequest(const Options& options)
{
    static const QRegularExpression architecture(QRegularExpression::anchoredPattern(R"(sm_\d+[af]?|gfx[\da-f]+)"));
    const QStringList architectures = options.architectures.join(',').split(',', Qt::SkipEmptyParts);
    for (const QString& name : architectures)
        if (!name.contains(architecture))
            throw InputError({"--arch " + name}, "write it as sm_90 for CUDA, or gfx90a for HIP");
    prepareOutputs(options);
    Request request = judgedRequest(options);
    request.settings.compileFor = architectures;
    if (options.selection.targets.isEmpty() && !architectures.isEmpty())
        request.targets = {Target::local()};
    return request;
}

} // namespace

ExitCode compile(const Options& options)
{
    Engine engine;
    return present(runOnTerminal(engine, buildRequest(options), options, false).run, options);
}

ExitCode diff(const Options& options)
{
    if (options.baseline.isEmpty() && options.against.isEmpty())
        throw InputError("say what to compare with: --against GIT-REF, such as HEAD, or --baseline NAME");
    Request request = buildRequest(options);
    if (!request.reruns())
        throw NoBaseline(text("the baseline {} holds no sources to build. Save it anew, or use --against GIT-REF.", options.baseline));
    request.settings.listCode = true;
    Engine engine;
    return present(runOnTerminal(engine, request, options, false).run, options);
}

} // namespace gpuci::commands
