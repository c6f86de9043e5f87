#include "core/request/draft.h"

#include "core/engine/target_resources.h"
#include "core/kernels/build/launch_advice.h"
#include "core/kernels/build/loader.h"
#include "core/request/python_draft.h"
#include "core/request/selection.h"
#include "core/store/yaml_list.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

QString yaml(const QString& value)
{
    return asInlineYaml({.kind = Node::Kind::Scalar, .value = value.trimmed()});
}

QString yamlAxes(const QString& expressions)
{
    QStringList axes = splitList(expressions);
    std::ranges::transform(axes, axes.begin(), yaml);
    return axes.size() > 1 ? '[' + axes.join(", ") + ']' : axes.value(0);
}

QString yamlValue(const DraftArgument& argument)
{
    if (!argument.buffer)
        return argument.value.startsWith('{') ? argument.value : yamlAxes(argument.value);
    // A fill is YAML already: a word, a number or a map.
    return text("{{size: {}{}{}}}", yaml(argument.value), argument.fill.isEmpty() ? "" : ", fill: " + argument.fill,
        argument.role.isEmpty() ? "" : ", role: " + argument.role);
}

bool isInteger(const QString& type)
{
    static const QRegularExpression pattern(
        R"(^(const )?((unsigned|signed|u?int|u?long|short|(std::)?(size_t|ptrdiff_t|u?int\d+_t)) ?)+$)");
    return pattern.match(type).hasMatch();
}

/// Tensor cores run some percent faster on [0, 1) than on what a network holds.
bool isShortFloat(const QString& type)
{
    static const QRegularExpression pattern("half|b?float16|b?fp?16|fp8|e4m3|e5m2", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression openClVector(R"((^| )float16\b)");
    return type.contains(pattern) && !type.contains(openClVector);
}

std::vector<DraftArgument> draftArguments(const FunctionDeclaration& kernel, const QStringList& counts, const QString& size)
{
    std::vector<DraftArgument> arguments;
    for (qsizetype i = 0; i < kernel.parameterNames.size(); ++i) {
        const QString name = kernel.parameterNames[i].isEmpty() ? text("arg{}", i) : kernel.parameterNames[i];
        const QString& type = kernel.parameterTypes[i];
        if (type.contains("CUtensorMap")) {
            arguments.push_back({name + "_data", "what " + name + " maps", false, "{shape: [1024, 1024], type: bfloat16, fill: normal}"});
            arguments.push_back({name, type, false, text("{{tensor_map: {}_data, box: [64, 64], swizzle: 128}}", name)});
            continue;
        }
        const bool buffer = type.contains('*') || type.contains('[');
        QString value = !counts.contains(name)               ? "1"
            : counts.size() == 1 && kernel.usage.axes() <= 1 ? "1048576"
                                                             : QString::number(suggestedExtent(kernel.usage));
        if (buffer)
            value = type.startsWith("__local") ? "256" : size;
        const bool out = buffer && !type.startsWith("__local") && kernel.usage.writeOnly.contains(name);
        arguments.push_back({name, type, buffer, value, buffer && !out && isShortFloat(type) ? "normal" : "", out ? "out" : ""});
    }
    return arguments;
}

/// An axis whose size the source does not show gets the largest, so that no work is left out.
void draftLaunch(Draft& draft, const FunctionDeclaration& kernel, const QStringList& counts, const QString& size)
{
    const Usage& usage = kernel.usage;
    const QString largest =
        counts.size() > 1 ? text("max({})", counts.join(", ")) : counts.value(0, QString::number(suggestedExtent(usage)));
    QStringList block;
    QStringList grid;
    for (const int threads : kernel.defined ? suggestedBlock(usage) : std::vector<int>()) {
        const QString& bound = usage.bounds.at(static_cast<size_t>(block.size()));
        const QString extent = usage.axes() <= 1 ? size : counts.contains(bound) ? bound : largest;
        block << QString::number(threads);
        grid << (threads > 1 ? text("ceil({} / {})", extent, threads) : extent);
    }
    draft.block = block.join(", ");
    draft.grid = grid.join(", ");
}

Draft draftKernel(const FunctionDeclaration& kernel, const QString& name, const QString& entry, const QString& source)
{
    QStringList counts;
    for (qsizetype i = 0; i < kernel.parameterNames.size(); ++i)
        if (isInteger(kernel.parameterTypes[i]) && !kernel.parameterNames[i].isEmpty())
            counts << kernel.parameterNames[i];
    const bool plane = kernel.usage.axes() > 1;
    const QString size = plane || counts.size() > 1 ? suggestedSize(kernel.usage, counts, " * ") : counts.value(0, "1048576");

    QStringList axes;
    for (const QString& parameter : kernel.templateParameters)
        axes << text("{}: [{}]", parameter, kernel.typeParameters.contains(parameter) ? "float" : "16");
    Draft draft;
    draft.name = name;
    draft.source = source;
    draft.kernel = entry;
    draft.matrix = axes.join(", ");
    draft.arguments = draftArguments(kernel, counts, size);
    draftLaunch(draft, kernel, counts, size);
    draft.shared = kernel.usage.dynamicShared ? "1024" : "";
    draft.guessed = plane || draft.grid.isEmpty() || counts.size() != 1 || kernel.isTemplate;
    return draft;
}

} // namespace

QString Draft::toYaml(bool hints) const
{
    QString lines = text("- name: {}\n  source: {}\n", yaml(name), yaml(source));
    if (kernel.isEmpty())
        return lines;
    lines += text("  {}: {}\n", entryKey(), yaml(kernel));
    if (!inputs.isEmpty())
        lines += text("  inputs: {}\n", yaml(inputs));
    if (!matrix.isEmpty())
        lines += text("  matrix: {{{}}}\n", matrix);
    if (guessed)
        lines += text("  # These numbers are placeholders: a signature does not say {}.\n",
            isPythonFile(source) ? "what shapes it takes" : "how sizes and threads relate");
    if (!arguments.empty())
        lines += "  args:\n";
    for (const DraftArgument& argument : arguments)
        if (!argument.value.isEmpty())
            lines += text("    {}: {}  # {}\n", yaml(argument.name), yamlValue(argument), argument.type);
    for (const auto& [key, value] : {std::pair{"block", block}, {"grid", grid}, {"shared", shared}})
        if (!value.isEmpty())
            lines += text("  {}: {}{}\n", key, yamlAxes(value), QString(key) == "shared" ? "  # bytes" : "");
    if (isPythonFile(source))
        return lines + (hints ? "  # check: {against: a_reference_function}\n" : "");
    if (hints && grid.isEmpty() && guessed)
        lines += "  # Add block and grid, with a size for each axis: the source does not show how much of the work one block does.\n";
    return lines + (hints ? "  # check: {against: a_reference_kernel}\n" : "");
}

bool Draft::hasSignatureOf(const Draft& other) const
{
    return matrix == other.matrix && std::ranges::equal(arguments, other.arguments, [](const DraftArgument& a, const DraftArgument& b) {
        return a.name == b.name && a.type == b.type;
    });
}

std::vector<Draft> draftBenchmarks(const QStringList& files, const Project& project, const Target& target, remote::Prompter& prompter,
    bool acceptNewHostKeys, const std::stop_token& stop, const remote::Notice& progress)
{
    Subjects subjects{{}, resolve(files, Project::read({}, project.folder)).files};
    std::vector<Draft> drafts;
    for (const QString& file : subjects.files)
        if (isPythonFile(file))
            std::ranges::move(draftPython(file, project.folder), std::back_inserter(drafts));
    subjects.files.removeIf(isPythonFile);
    if (subjects.files.isEmpty())
        return drafts;
    if (target.order)
        throw InputError(text("{} would have to be rented just to read a signature. Choose a machine that has the compiler.", target.name));
    const ProjectSnapshot snapshot(withChoices(project, subjects, false, {}), DiskTree(project.folder));
    SurveyScope scope{.backends = {}, .waits = false};
    for (const Benchmark& benchmark : snapshot.project.benchmarks)
        scope.backends.insert(benchmark.variants.front().backend);
    std::ranges::copy_if(scope.backends, std::inserter(scope.compilerOnly, scope.compilerOnly.end()),
        [](Backend backend) { return !traitsOf(backend).compiledByDriver; });
    TargetResources resources(target, prompter, acceptNewHostKeys);
    const auto forward = resources.stopWith(stop);
    const auto connection = resources.connect(progress);
    const Survey& surveyed = connection->survey(scope);

    QStringList names;
    for (const Benchmark& benchmark : snapshot.project.benchmarks) {
        const Variant& variant = benchmark.variants.front();
        const BackendSurvey& found = surveyed.at(variant.backend);
        if (found.state != BackendSurvey::State::Ready)
            throw InputError(
                text("cannot read {} on {}: {} Or choose another machine as the target.", variant.source, target.name, found.problem));
        const BackendTraits& traits = traitsOf(variant.backend);
        const Toolchain toolchain =
            traits.compiledByDriver ? found.chosen(target.device).front().toolchain() : Toolchain{variant.backend, traits.anyArchitecture};
        progress("compiling");
        Compiler compiler(connection->api(), scope.waits);
        Loader loader(compiler, toolchain);
        const Parameters values;
        std::optional<Contents> contents;
        try {
            while (!(contents = loader.contents({snapshot, variant, values, snapshot.project.timeout})))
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
            drafts.push_back(
                draftKernel(kernel, namesakes > 0 ? text("{}-{}", kernel.name, namesakes + 1) : kernel.name, entry, variant.source));
        }
    }
    return drafts;
}

} // namespace gpuci
