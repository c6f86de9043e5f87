#include "core/engine/draft.h"

#include "core/build/loader.h"
#include "core/engine/survey.h"

#include <QRegularExpression>
#include <yaml-cpp/emitter.h>

namespace gpuci {
namespace {

QString yaml(const QString& value)
{
    YAML::Emitter out;
    out << value.toStdString();
    return out.c_str();
}

bool isInteger(const QString& type)
{
    static const QRegularExpression pattern(
        R"(^(const )?((unsigned|signed|u?int|u?long|short|(std::)?(size_t|ptrdiff_t|u?int\d+_t)) ?)+$)");
    return pattern.match(type).hasMatch();
}

QString draftArguments(const FunctionDeclaration& kernel, const QStringList& counts, const QString& size)
{
    QString lines;
    for (qsizetype i = 0; i < kernel.parameterNames.size(); ++i) {
        const QString name = kernel.parameterNames[i].isEmpty() ? text("arg{}", i) : kernel.parameterNames[i];
        const QString& type = kernel.parameterTypes[i];
        QString value = !counts.contains(name) ? "1" : counts.size() == 1 && !kernel.usage.secondAxis ? "1048576" : "1024";
        if (type.contains('*') || type.contains('['))
            value = text("{{size: {}}}", type.startsWith("__local") ? "256" : size);
        lines += text("    {}: {}  # {}\n", yaml(name), value, type);
    }
    return lines.isEmpty() ? lines : "  args:\n" + lines;
}

QString draftKernel(const FunctionDeclaration& kernel, const QString& name, const QString& entry, const QString& source)
{
    QStringList counts;
    for (qsizetype i = 0; i < kernel.parameterNames.size(); ++i)
        if (isInteger(kernel.parameterTypes[i]) && !kernel.parameterNames[i].isEmpty())
            counts << kernel.parameterNames[i];
    const bool plane = kernel.usage.secondAxis;
    const QString across = counts.value(0, plane ? "1024" : "1048576");
    const QString down = counts.value(1, across);
    const QString size = plane || counts.size() > 1 ? across + " * " + down : across;

    QString lines = text("- name: {}\n  source: {}\n  kernel: {}\n", yaml(name), yaml(source), yaml(entry));
    QStringList axes;
    for (const QString& parameter : kernel.templateParameters)
        axes << text("{}: [{}]", parameter, kernel.typeParameters.contains(parameter) ? "float" : "16");
    if (!axes.isEmpty())
        lines += text("  matrix: {{{}}}\n", axes.join(", "));
    if (plane || counts.size() != 1 || kernel.isTemplate)
        lines += "  # These numbers are placeholders: a signature does not say how sizes and threads relate.\n";
    lines += draftArguments(kernel, counts, size);
    lines += plane ? text("  block: [16, 16]\n  grid: [ceil({} / 16), ceil({} / 16)]\n", down, across)
                   : text("  block: 256\n  grid: ceil({} / 256)\n", size);
    if (kernel.usage.dynamicShared)
        lines += "  shared: 1024  # bytes\n";
    return lines + "  # check: {against: a_reference_kernel}\n";
}

} // namespace

QString draftBenchmarks(
    const Side& side, const Target& target, remote::Prompter& prompter, bool acceptNewHostKeys, const std::stop_token& stop)
{
    std::set<Backend> backends;
    QStringList names;
    for (const Benchmark& benchmark : side.project.benchmarks)
        backends.insert(benchmark.variants.front().backend);
    const auto host = makeHost(target, prompter, acceptNewHostKeys);
    remote::Job job(*host, target.environment, stop);
    const Survey surveyed = survey(job, backends, {Backend::Cuda, Backend::Hip}, [](const QString&) { });

    QString drafts;
    for (const Benchmark& benchmark : side.project.benchmarks) {
        const Variant& variant = benchmark.variants.front();
        const BackendSurvey& found = surveyed.at(variant.backend);
        if (found.state != BackendSurvey::State::Ready)
            throw InputError(
                text("cannot read {} on {}: {} Or choose another machine with --target.", variant.source, target.name, found.problem));
        // The preprocessor needs some architecture, and which one does not matter.
        const Toolchain toolchain = variant.backend == Backend::OpenCl
            ? found.chosen(target.device).front().toolchain()
            : Toolchain{variant.backend, variant.backend == Backend::Cuda ? "sm_80" : "gfx90a", {}, {}};
        Compiler compiler(job, variant.backend, toolchain.deviceUuid, [](const QString&) { });
        Loader loader(compiler, toolchain);
        const Parameters scope;
        std::optional<Contents> contents;
        try {
            while (!(contents = loader.contents({side, variant, scope, side.project.timeout})))
                compiler.buildWanted();
        } catch (const BuildFailure& failure) {
            throw InputError(failure.message);
        }
        if (contents->declared.empty())
            throw InputError({variant.source}, "it defines no kernel");
        for (const FunctionDeclaration& kernel : contents->declared) {
            QString entry = kernel.isTemplate ? text("{}<{}>", kernel.name, kernel.templateParameters.join(", ")) : kernel.name;
            if (!kernel.isTemplate && !contents->kernels.contains(entry))
                entry += text("({})", kernel.parameterTypes.join(", "));
            const qsizetype namesakes = names.count(kernel.name);
            names << kernel.name;
            drafts += draftKernel(kernel, namesakes > 0 ? text("{}-{}", kernel.name, namesakes + 1) : kernel.name, entry, variant.source);
        }
    }
    return drafts;
}

} // namespace gpuci
