#include "core/request/python_draft.h"

#include "core/kernels/python/entries.h"
#include "core/kernels/python/imports.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

struct PythonFunction {
    QString name;
    std::vector<std::pair<QString, QString>> required; ///< The parameters that have no default, with their annotations.
    bool isKernel = false; ///< So only a launcher can call it.
};

/// Those at the top level.
std::vector<PythonFunction> functionsIn(QString source)
{
    static const QRegularExpression prose(R"re((?s)""".*?"""|'''.*?'''|"[^"\n]*"|'[^'\n]*'|#[^\n]*)re");
    static const QRegularExpression definition(R"(^((?:@[\w.]+(\((?:[^()]++|(?2))*\))?\s*\n)*)def\s+(\w+)\s*(\((?:[^()]++|(?4))*\)))",
        QRegularExpression::MultilineOption | QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression brackets(R"([\[({](?:[^\[\](){}]++|(?R))*[\])}])");
    static const QRegularExpression launched(R"(@(triton\.|gluon\.|cuda\.jit|cute\.kernel|wp\.kernel|T\.prim_func|pytest\.))");
    std::vector<PythonFunction> functions;
    for (const QRegularExpressionMatch& match : definition.globalMatch(source.remove(prose))) {
        PythonFunction& function = functions.emplace_back(PythonFunction{match.captured(3), {}, match.captured(1).contains(launched)});
        for (const QString& parameter : match.captured(4).sliced(1).chopped(1).remove(brackets).split(','))
            if (const QString name = parameter.section(':', 0, 0).trimmed();
                !name.isEmpty() && !parameter.contains('=') && !name.startsWith('*') && name != "/")
                function.required.emplace_back(name, parameter.section(':', 1).simplified());
    }
    return functions;
}

DraftArgument draftPythonArgument(const QString& name, const QString& annotation)
{
    static const QRegularExpression count(R"(^([nmkNMK]|(n|num)_\w+|\w*(size|len|length|rows|cols|columns|count))$)");
    static const QRegularExpression factor("^(alpha|beta|scale|eps|epsilon|p)$");
    if (annotation == "int" || (annotation.isEmpty() && name.contains(count)))
        return {name, "int", false, "1024"};
    if (annotation == "float" || annotation == "bool" || (annotation.isEmpty() && name.contains(factor)))
        return {name, annotation == "bool" ? "bool" : "float", false, annotation == "bool" ? "false" : "0.5"};
    const bool isOutput = name == "out" || name == "output";
    return {name, annotation.isEmpty() ? "a tensor" : annotation, false,
        text("{{shape: [1024, 1024], type: float{}}}", isOutput ? ", role: out" : "")};
}

bool makesInputs(const PythonFunction& function)
{
    static const QRegularExpression name(R"(^((make|get|gen|generate|create|random|sample|example)_\w*)?(inputs?|args)$)");
    return function.name.contains(name);
}

Draft draftFunction(const PythonFunction& function, const PythonFunction* maker, const QString& source)
{
    Draft draft;
    draft.name = draft.kernel = function.name;
    draft.source = source;
    QStringList axes;
    for (const auto& [name, annotation] : (maker != nullptr ? *maker : function).required) {
        if (maker == nullptr)
            draft.arguments.push_back(draftPythonArgument(name, annotation));
        else if (name != "seed")
            axes << name + ": [1024]";
    }
    draft.inputs = maker != nullptr ? maker->name : QString();
    draft.matrix = axes.join(", ");
    draft.guessed = !axes.isEmpty() || !draft.arguments.empty();
    return draft;
}

} // namespace

std::vector<Draft> draftPython(const QString& source, const QDir& folder)
{
    const DiskTree tree(folder);
    const std::optional<remote::File> file = tree.find(source);
    if (!file)
        throw InputError({source}, "there is no such file");
    const QString content = textOf(*file);
    const bool isTask = readGpuModeTask(source, [&](const QString& path) { return tree.find(path); }).has_value();
    if (isTask || isKernelBenchProblem(content) || callsTimingFunction(content)) {
        const QFileInfo place(folder, source);
        Draft whole;
        whole.name = isTask ? place.dir().dirName() : place.completeBaseName();
        whole.source = source;
        return {whole};
    }
    const std::vector<PythonFunction> functions = functionsIn(content);
    const auto maker = std::ranges::find_if(functions, makesInputs);
    std::vector<Draft> drafts;
    for (const PythonFunction& each : functions)
        if (!each.isKernel && !makesInputs(each) && !each.name.startsWith('_') && !each.name.startsWith("test") && each.name != "main")
            drafts.push_back(draftFunction(each, maker != functions.end() ? &*maker : nullptr, source));
    if (drafts.empty())
        throw InputError({source},
            definesModelNew(content)
                ? "it has a ModelNew, but not its problem. Run it with --reference PROBLEM.py, or add an entry with reference."
                : "it has no function to time. For a Triton kernel, add one that launches it.");
    return drafts;
}

} // namespace gpuci
