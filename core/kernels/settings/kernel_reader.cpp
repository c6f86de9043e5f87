#include "core/kernels/settings/kernel_reader.h"

#include "core/kernels/settings/argument_reader.h"
#include "remote/shell.h"

#include <QProcess>

namespace gpuci {
namespace {

using Subject = KernelSpec::Subject;

void readSubject(Fields& fields, KernelSpec& spec)
{
    spec.subject = fields.find("kernel") != nullptr ? Subject::Kernel : fields.find("call") != nullptr ? Subject::Call : Subject::WholeFile;
    if (const Node* host = fields.find("host"); host != nullptr && asBool(*host)) {
        if (spec.subject != Subject::Call)
            throw InputError(host->where, "host: true needs call, which names the CPU function");
        spec.subject = Subject::HostCall;
    }
    spec.init = fields.text("init");
    if (!spec.init.isEmpty() && spec.subject != Subject::Call)
        throw InputError(fields.find("init")->where, "init is a host function, so it goes with call, not with a kernel");
}

Backend backendOf(Fields& fields, const Node& source, const Variant* checked)
{
    QStringList names;
    QStringList suffixes;
    for (const Backend backend : deviceBackends()) {
        names << nameOf(backend);
        suffixes << traitsOf(backend).suffixes;
    }
    const Node* named = fields.find("backend");
    if (named != nullptr && !isPythonFile(source.value))
        return static_cast<Backend>(asChoice(*named, names));
    if (const auto backend = backendOfFile(source.value); backend || checked != nullptr)
        return backend ? *backend : checked->backend;
    throw InputError(source.where,
        text("cannot tell the language of {}. Use one of .{}, or add backend with one of {}.", source.value, suffixes.join(", ."),
            names.join(", ")));
}

void readBuild(Fields& fields, Variant& variant, KernelSpec& spec, const Variant* checked)
{
    const Node& source = fields.require("source", "a benchmark without \"run\"");
    variant.source = asText(source);
    variant.where = source.where;
    variant.backend = backendOf(fields, source, checked);
    variant.files = QStringList{variant.source} + fields.texts("sources");
    variant.includeDirs = fields.texts("include_dirs");
    for (const QString& words : fields.texts("flags"))
        spec.flags << QProcess::splitCommand(words);
    spec.libs = fields.texts("libs");
    for (const Node& define : fields.entries("defines")) {
        if (!remote::isVariableName(define.key) || define.value.contains('\n'))
            throw InputError(
                define.where, text("cannot define \"{}\". A name has letters, digits and _, and a value one line.", define.key));
        spec.defines.push_back({define.key, define.kind == Node::Kind::Null ? "1" : asText(define)});
    }
}

void readPython(Fields& fields, const VariantNodes& nodes, Variant& variant, KernelSpec& spec)
{
    const QStringList keys{"inputs", "argv", "reference", "installed"};
    if (!traitsOf(variant.backend).interpreted || (spec.subject == Subject::HostCall && !backendOfFile(variant.source))) {
        if (std::ranges::none_of(keys, [&](const QString& key) { return nodes.own.find(key) != nullptr; }))
            fields.allow(keys); // they are for a sibling
        return;
    }
    if (spec.subject == Subject::Kernel)
        throw InputError(
            fields.find("kernel")->where, "a Python function is named with call. For a Triton kernel, name the one that launches it.");
    spec.subject = Subject::Python;
    spec.python = {fields.text("inputs"), fields.texts("argv"), fields.text("reference"), fields.texts("installed")};
    if (!spec.python.problem.isEmpty())
        variant.files << spec.python.problem;
    const bool isFunction = !variant.entry.isEmpty() && spec.python.problem.isEmpty();
    for (const char* key : {"check", "inputs"})
        if (const Node* given = nodes.merged.find(key); given != nullptr && given->kind != Node::Kind::Null && !isFunction)
            throw InputError(given->where,
                text("{} goes with a function that call names. A script makes its own inputs, and a problem has its own check too.", key));
}

std::vector<Expression> asDimensions(const Node& node)
{
    std::vector<Expression> sizes = asExpressions(node);
    if (sizes.empty() || sizes.size() > 3)
        throw InputError(node.where, text("{} takes one, two or three sizes", node.key));
    return sizes;
}

void readLaunch(Fields& fields, const Variant& variant, KernelSpec& spec, QStringList& warnings)
{
    for (const Node& node : fields.entries("args"))
        spec.args.push_back(readArgument(node, warnings));
    for (const Node& node : fields.entries("symbols"))
        spec.symbols.push_back(readArgument(node, warnings));
    spec.grid = fields.read("grid", asDimensions).value_or(std::vector<Expression>());
    spec.block = fields.read("block", asDimensions).value_or(std::vector<Expression>());
    spec.cluster = fields.read("cluster", asDimensions).value_or(std::vector<Expression>());
    spec.shared = fields.read("shared", asExpression);
    spec.cooperative = fields.read("cooperative", asBool).value_or(false);
    spec.cold = fields.read("cache", [](const Node& node) { return asChoice(node, {"cold", "warm"}); }).value_or(0) == 0;
    spec.maxTime = fields.read("max_time", asSeconds);
    spec.bytes = fields.read("bytes", asExpression);
    spec.flops = fields.read("flops", asExpression);
    const bool hasTensorMap = std::ranges::any_of(spec.args, [](const ArgSpec& each) { return each.tensorMap.has_value(); });
    if (!traitsOf(variant.backend).usesNvcc && spec.subject != Subject::HostCall && !spec.isPython()
        && (hasTensorMap || !spec.cluster.empty()))
        throw InputError(variant.where, "cluster and tensor_map are for CUDA. Put them in a CUDA variant.");
    if (traitsOf(variant.backend).compiledByDriver
        && (spec.subject == Subject::Call || spec.cooperative || spec.shared || !spec.symbols.empty()))
        throw InputError(variant.where,
            "call, cooperative, shared and symbols are for CUDA and HIP. In OpenCL, give a __local or __constant parameter a size in "
            "args.");
}

void validateNames(const Variant& variant, const KernelSpec& spec)
{
    QStringList known = variant.matrix.names() + deviceFactNames;
    // Sizes may use the scalar arguments, and in a bare file those that are assumed.
    for (const ArgSpec& argument : spec.args)
        if (argument.value.size() == 1)
            known << argument.name;
    for (const Expression& expression : spec.expressions())
        expression.validate(variant.matrix.names().isEmpty() ? known + expression.names() : known);
}

/// Keys of its own, a variant, another benchmark, or else a function in the same source.
Variant findReference(const Node& against, const Variant& checked, const VariantNodes& nodes)
{
    const auto read = [&](const Node& parent, const Node& own, const QString& name) {
        return readVariant({nodes.benchmarks, nodes.benchmark, nodes.warnings, overlay(parent, own), own, name, &checked});
    };
    if (against.kind == Node::Kind::Map) {
        Node parent = nodes.merged;
        parent.remove("init");
        return read(parent, against, {});
    }
    const QString name = asText(against);
    const Node* variants = nodes.benchmark.find("variants");
    if (const Node* overrides = variants != nullptr ? variants->find(name) : nullptr)
        return read(nodes.benchmark, *overrides, name);
    for (const Node& other : nodes.benchmarks)
        if (other.find("name") != nullptr && other.find("name")->value == name && &other != &nodes.benchmark
            && other.find("variants") == nullptr)
            return read(other, other, name);
    Node overrides;
    overrides.set(
        {.kind = Node::Kind::Scalar, .key = kernelOf(checked).isCall() ? "call" : "kernel", .value = name, .where = against.where});
    return read(nodes.merged, overrides, {});
}

void readReference(const Node& against, const Variant& checked, const VariantNodes& nodes, CheckSpec& check)
{
    if (const Node* file = against.find("file")) {
        check.file = asText(*file);
        return;
    }
    Variant reference = findReference(against, checked, nodes);
    auto* theirs = std::any_cast<KernelSpec>(&reference.settings);
    const KernelSpec& ours = kernelOf(checked);
    const bool itself = theirs != nullptr && theirs->subject == ours.subject && reference.entry == checked.entry
        && reference.source == checked.source && identity(theirs->defines) == identity(ours.defines) && theirs->flags == ours.flags;
    // Compared with itself, it could never fail.
    check.isReference =
        against.value == checked.name ? !checked.name.isEmpty() : itself && against.kind != Node::Kind::Map && reference.name.isEmpty();
    if (check.isReference)
        return;
    if (theirs != nullptr && theirs->subject == Subject::HostCall) {
        reference.backend = checked.backend;
        theirs->symbols.clear();
        if (traitsOf(backendOfFile(reference.source).value_or(Backend::None)).compiledByDriver)
            throw InputError(against.where, "a CPU reference cannot be in an OpenCL file. Add source, naming its C++ file.");
    }
    // Python runs beside CUDA and HIP in one process.
    const auto meets = [](const Variant& a, const Variant& b) {
        return traitsOf(a.backend).interpreted && !traitsOf(b.backend).compiledByDriver;
    };
    if (theirs == nullptr || reference.entry.isEmpty()
        || (reference.backend != checked.backend && !meets(reference, checked) && !meets(checked, reference)))
        throw InputError(against.where,
            text("the reference must name a kernel or a call in the same back end ({}). Python can also meet CUDA or HIP.",
                nameOf(checked.backend)));
    check.reference = std::make_shared<Variant>(std::move(reference));
}

CheckSpec readCheck(const Node& node, const Variant& checked, const VariantNodes& nodes)
{
    Fields fields(node, nodes.warnings);
    CheckSpec check;
    check.where = node.where;
    readReference(fields.require("against", "a check"), checked, nodes, check);
    check.rtol = fields.read("rtol", asNumber);
    check.atol = fields.read("atol", asNumber);
    check.outputs = fields.texts("outputs");
    check.sum = fields.read("reduce", [](const Node& each) { return asChoice(each, {"sum"}); }).has_value();
    fields.warnOfUnknownKeys();
    return check;
}

} // namespace

void readKernel(Fields& fields, const VariantNodes& nodes, Variant& variant)
{
    KernelSpec& spec = variant.settings.emplace<KernelSpec>();
    readSubject(fields, spec);
    readBuild(fields, variant, spec, nodes.checked);
    readPython(fields, nodes, variant, spec);
    readLaunch(fields, variant, spec, nodes.warnings);
    const Node* ownArguments = nodes.own.find("args");
    for (ArgSpec& argument : spec.args)
        argument.inherited = ownArguments == nullptr || ownArguments->find(argument.name) == nullptr;
    if (variant.matrix.script.isEmpty())
        validateNames(variant, spec);
    if (nodes.checked != nullptr)
        return;
    if (spec.subject == Subject::HostCall)
        throw InputError(variant.where, "host: true is only for a check's reference; the GPU's timers cannot time a CPU function");
    if (const Node* check = nodes.merged.find("check"); check != nullptr && check->kind != Node::Kind::Null)
        spec.check = readCheck(*check, variant, nodes);
    if (spec.check && spec.check->reference && spec.check->reference->backend != variant.backend)
        variant.referenceBackend = spec.check->reference->backend;
}

} // namespace gpuci
