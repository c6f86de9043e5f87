#include "core/kernels/python/request.h"

#include "core/kernels/python/entries.h"
#include "core/kernels/python/imports.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace gpuci {
namespace {

using Arguments = std::vector<harness::Argument>;

const harness::Buffer* bufferNamed(const Arguments& arguments, const QString& name)
{
    for (const harness::Argument& argument : arguments)
        if (argument.buffer && argument.buffer->name == name.toStdString())
            return &*argument.buffer;
    return nullptr;
}

/// As Python would spell it. A number with a point stays a float.
QString literalOf(const QString& value)
{
    if (value == "true" || value == "false")
        return value == "true" ? "True" : "False";
    const std::optional<double> number = numberFor(value);
    return number && !(toNumber(value) && value.contains('.')) ? numberText(*number) : value;
}

QString literalOf(const Expression& expression, const Parameters& scope)
{
    if (const QString* named = findParameter(scope, expression.text))
        return literalOf(*named);
    return numberFor(expression.text) ? literalOf(expression.text) : numberText(expression.evaluate(scope));
}

QJsonObject literalsOf(const Parameters& parameters)
{
    QJsonObject literals;
    for (const auto& [name, value] : parameters)
        literals[name] = literalOf(value);
    return literals;
}

/// It has no signature to go by, so each buffer of `args` counts as a parameter.
Binding bindBuffers(const PythonCall& call, const Binding* subject)
{
    const Arguments offered = subject != nullptr ? subject->launch.arguments : Arguments();
    Variant variant = call.variant;
    auto& spec = std::any_cast<KernelSpec&>(variant.settings);
    Loaded loaded;
    for (ArgSpec& argument : spec.args) {
        argument.inherited = true;
        const harness::Buffer* theirs = bufferNamed(offered, argument.name);
        if (!argument.value.empty() || argument.null || argument.tensorMap || !spec.python.inputs.isEmpty()
            || (theirs != nullptr && !argument.size))
            continue;
        const Element element = argument.type.value_or(theirs != nullptr ? theirs->element : Element::F32);
        if (theirs != nullptr)
            argument.role = argument.role.value_or(theirs->role);
        loaded.function.parameters.push_back({argument.name, "tensor", Passing::ConstPointer, element, sizeOf(element)});
    }
    Parameters scope = call.scope;
    for (const Parameter& parameter : subject != nullptr ? subject->scope : Parameters())
        if (findParameter(scope, parameter.name) == nullptr)
            scope.push_back(parameter);
    Binding binding = gpuci::bind(loaded, variant, scope, call.snapshot.payload);
    for (const harness::Argument& argument : offered)
        if (argument.buffer && bufferNamed(binding.launch.arguments, QString::fromStdString(argument.buffer->name)) == nullptr)
            binding.launch.arguments.push_back({{}, argument.buffer});
    return binding;
}

void addArguments(QJsonObject& request, Binding& binding, const KernelSpec& spec)
{
    QJsonObject values = literalsOf(binding.scope);
    QJsonObject shapes;
    QJsonArray required;
    QStringList mentioned;
    for (const Expression& expression : spec.expressions())
        mentioned << expression.names();
    for (const ArgSpec& argument : spec.args) {
        QStringList literals;
        for (const Expression& expression : argument.value)
            literals << literalOf(expression, binding.scope);
        if (!literals.isEmpty())
            binding.inputs.push_back({argument.name, literals.join(',')});
        if (argument.null || !literals.isEmpty())
            values[argument.name] = argument.null ? "None" : literals.join(',');
        if (values.contains(argument.name) && !argument.inherited && !mentioned.contains(argument.name) && spec.python.inputs.isEmpty())
            required << argument.name;
    }
    for (const harness::Argument& argument : binding.launch.arguments) {
        const QString name = QString::fromStdString(argument.buffer.value().name);
        QJsonArray shape;
        for (const Expression& extent : spec.argument(name) != nullptr ? spec.argument(name)->shape : std::vector<Expression>())
            shape << extent.evaluate(binding.scope);
        shapes[name] = shape;
    }
    request["values"] = values;
    request["shapes"] = shapes;
    request["required"] = required;
}

void addProblem(QJsonObject& request, const PythonCall& call)
{
    const Payload& payload = call.snapshot.payload;
    if (const auto task = gpuModeTaskOf(call.variant, payload)) {
        QJsonObject renamed;
        for (const auto& [name, path] : task->files)
            renamed[name] = path;
        QJsonArray tests;
        for (const Parameters& test : task->tests)
            tests << literalsOf(test);
        request["problem"] = "gpu_mode";
        request["reference"] = QDir::cleanPath(task->path + "/../reference.py");
        request["renamed"] = renamed;
        request["spec"] = literalsOf(call.spec);
        request["tests"] = tests;
    } else if (const QString problem = kernelBenchFileOf(call.variant, payload); !problem.isEmpty()) {
        request["problem"] = "kernelbench";
        request["reference"] = payload.fromFolder(problem);
    }
}

} // namespace

Binding bindPython(const PythonCall& call, const Binding* subject)
{
    const KernelSpec& spec = kernelOf(call.variant);
    const Sources& sources = call.snapshot.payload.sources(call.variant);
    QJsonObject roots;
    for (const auto& [name, root] : sources.modules.own)
        roots[name] = root;
    QJsonObject request{{"bundle", "cache/" + sources.bundle.name()}, {"root", sources.root}, {"source", sources.files.first()},
        {"module", moduleNameOf(sources)}, {"roots", roots}, {"call", call.entry}, {"inputs", spec.python.inputs},
        {"installed", QJsonArray::fromStringList(spec.python.installed)}};
    QJsonArray words;
    for (QString word : spec.python.argv) {
        for (const auto& [name, value] : call.scope)
            word.replace('{' + name + '}', value);
        words << word;
    }
    request["argv"] = words;
    Binding binding = bindBuffers(call, subject);
    addArguments(request, binding, spec);
    addProblem(request, call);
    binding.data.push_back(&sources.bundle);
    binding.launch.kind = call.entry == scriptEntry ? harness::Launch::Kind::PythonScript : harness::Launch::Kind::Python;
    binding.launch.module = QJsonDocument(request).toJson(QJsonDocument::Compact).toStdString();
    return binding;
}

harness::Check bindPythonCheck(
    const CheckSpec& spec, const harness::Launch& subject, const std::optional<harness::Launch>& reference, const Payload& payload)
{
    harness::Check check{reference, {}, {}, {}, spec.rtol, spec.atol, spec.sum};
    for (const QString& name : spec.outputs)
        check.chosenOutputs.push_back(name.toStdString());
    bool mayCancel = subject.arguments.empty(); // as what torch.randn() makes does
    Element element = Element::F32;
    for (size_t i = 0; i < subject.arguments.size(); ++i) {
        const std::optional<harness::Buffer>& buffer = subject.arguments[i].buffer;
        if (!buffer)
            continue;
        mayCancel = mayCancel || buffer->fill.kind == harness::Fill::Kind::Normal;
        const bool isOutput = spec.outputs.isEmpty() ? buffer->role == harness::Role::Out || buffer->role == harness::Role::InOut
                                                     : spec.outputs.contains(QString::fromStdString(buffer->name));
        element = isOutput ? buffer->element : element;
        if (isOutput) // for the audit in the processes of a kernel, which have no Python
            check.outputs.push_back({i, 0});
    }
    check.cancels = mayCancel && !spec.rtol && !spec.atol;
    if (!reference) {
        const DataFile& file = payload.data(spec.file);
        check.expected = bufferFromFile(file, "result", file.layout.element.value_or(element), spec.where);
    }
    return check;
}

harness::Check problemsCheck()
{
    harness::Check check;
    check.judged = true;
    // Only for the audit: how far one run may lie from another.
    check.rtol = 1e-2;
    check.cancels = true;
    return check;
}

} // namespace gpuci
