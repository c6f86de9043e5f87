#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/result_view.h"

#include <QRegularExpression>

namespace gpuci::commands {

ExitCode compile(const Options& options)
{
    static const QRegularExpression architecture(QRegularExpression::anchoredPattern(R"(sm_\d+[af]?|gfx[\da-f]+)"));
    const QStringList architectures = options.architectures.join(',').split(',', Qt::SkipEmptyParts);
    for (const QString& name : architectures)
        if (!name.contains(architecture))
            throw InputError({"--arch " + name}, "write it as sm_90 for CUDA, or gfx90a for HIP");
    prepareOutputs(options);
    Request request = requestFor(options);
    request.settings.compileFor = architectures;
    if (options.selection.targets.isEmpty() && !architectures.isEmpty())
        request.targets = {Target::local()};
    return present(runOnTerminal(request, options, false).run, options);
}

} // namespace gpuci::commands
