#include "core/project/benchmark_reader.h"

#include "core/project/argument_reader.h"
#include "core/project/fields.h"
#include "core/project/program_reader.h"
#include "remote/shell.h"

#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>

namespace gpuci {
namespace {

using Kind = Variant::Kind;

const QStringList entryKeys{"kernel", "call", "run"};
const QStringList benchmarkKeys{"name", "variants", "relative_to", "timer"};

Node without(Node node, const QStringList& keys)
{
    for (const QString& key : keys)
        node.remove(key);
    return node;
}

QStringList keysOf(const Node* map)
{
    QStringList keys;
    for (const Node& child : map != nullptr ? asMap(*map) : std::vector<Node>())
        keys << child.key;
    return keys;
}

QString definitionOf(const Node& merged)
{
    static const QRegularExpression folders(R"([\w.-]*/)");
    Node kept = without(merged,
        benchmarkKeys
            + QStringList{"matrix", "matrix_from", "source", "sources", "include_dirs", "files", "build_from", "check", "threshold",
                "timeout", "build_timeout", "cleanup", "cleanup_timeout", "max_time", "allow_failure", "must_run", "artifacts", "bytes",
                "flops"});
    std::ranges::sort(kept.children, {}, &Node::key);
    for (Node& child : kept.children) {
        if (child.key == "run" || child.key == "build")
            child.value = child.value.remove(folders).trimmed();
        if (child.key == "metrics")
            for (Node& metric : child.children)
                metric = without(metric, {"name", "unit", "better", "threshold", "reference"});
    }
    return toYaml(kept);
}

void readEntry(Fields& fields, Variant& variant)
{
    for (const auto& [key, kind] : {std::pair{"kernel", Kind::Kernel}, {"call", Kind::Call}, {"run", Kind::Command}}) {
        const Node* entry = fields.find(key);
        if (entry != nullptr && variant.kind != Kind::WholeFile)
            throw InputError(entry->where, "only one of kernel, call and run can say what to time. Remove the other.");
        if (entry != nullptr) {
            variant.kind = kind;
            variant.entry = asText(*entry).trimmed();
        }
    }
    if (const Node* host = fields.find("host"); host != nullptr && asBool(*host)) {
        if (variant.kind != Kind::Call)
            throw InputError(host->where, "host: true needs call, which names the CPU function");
        variant.kind = Kind::HostCall;
    }
    variant.init = fields.text("init");
    if (!variant.init.isEmpty() && variant.kind != Kind::Call)
        throw InputError(fields.find("init")->where, "init is a host function, so it goes with call, not with a kernel");
}

void readBuild(Fields& fields, Variant& variant, std::optional<Backend> parentBackend)
{
    const Node& source = fields.require("source", "a benchmark without \"run\"");
    variant.source = asText(source);
    variant.where = source.where;
    auto backend = fields.read("backend", [](const Node& node) { return static_cast<Backend>(asChoice(node, backendNames.first(3))); });
    for (const auto guess : {backendOfFile(variant.source), parentBackend})
        backend = backend ? backend : guess;
    if (!backend)
        throw InputError(source.where,
            text("cannot tell the language of {}. Use .cu, .cuh, .hip or .cl, or add backend: cuda, hip or opencl.", variant.source));
    variant.backend = *backend;
    variant.sources = fields.texts("sources");
    variant.includeDirs = fields.texts("include_dirs");
    for (const QString& words : fields.texts("flags"))
        variant.flags << QProcess::splitCommand(words);
    variant.libs = fields.texts("libs");
    for (const Node& define : fields.entries("defines")) {
        if (!remote::isVariableName(define.key) || define.value.contains('\n'))
            throw InputError(
                define.where, text("cannot define \"{}\". A name has letters, digits and _, and a value one line.", define.key));
        variant.defines.push_back({define.key, define.kind == Node::Kind::Null ? "1" : asText(define)});
    }
}

std::vector<Expression> asDimensions(const Node& node)
{
    std::vector<Expression> sizes = asExpressions(node);
    if (sizes.empty() || sizes.size() > 3)
        throw InputError(node.where, text("{} takes one, two or three sizes", node.key));
    return sizes;
}

void readLaunch(Fields& fields, Variant& variant, QStringList& warnings)
{
    for (const Node& node : fields.entries("args"))
        variant.args.push_back(readArgument(node, warnings));
    for (const Node& node : fields.entries("symbols"))
        variant.symbols.push_back(readArgument(node, warnings));
    variant.grid = fields.read("grid", asDimensions).value_or(std::vector<Expression>());
    variant.block = fields.read("block", asDimensions).value_or(std::vector<Expression>());
    variant.shared = fields.read("shared", asExpression);
    variant.cooperative = fields.read("cooperative", asBool).value_or(false);
    variant.cold = fields.read("cache", [](const Node& node) { return asChoice(node, {"cold", "warm"}); }).value_or(0) == 0;
    variant.maxTime = fields.read("max_time", asSeconds);
    variant.bytes = fields.read("bytes", asExpression);
    variant.flops = fields.read("flops", asExpression);
    if (variant.backend == Backend::OpenCl
        && (variant.kind == Kind::Call || variant.cooperative || variant.shared || !variant.symbols.empty()))
        throw InputError(variant.where,
            "call, cooperative, shared and symbols are for CUDA and HIP. In OpenCL, give a __local or __constant parameter a size in "
            "args.");
}

void validateNames(const Variant& variant)
{
    if (!variant.matrix.script.isEmpty())
        return; // its names are not known yet
    // A program needs no toolchain, and without one a host tells little of its devices.
    QStringList known = variant.matrix.names() + (variant.kind == Kind::Command ? QStringList{"CC"} : deviceFactNames);
    for (const auto* conditions : {&variant.matrix.conditions, &variant.requirements})
        for (const Expression& condition : *conditions)
            condition.validate(known);
    // Sizes may use the scalar arguments, and in a bare file those that are assumed.
    for (const ArgSpec& spec : variant.args)
        if (spec.value.size() == 1)
            known << spec.name;
    for (const Expression& expression : variant.expressions())
        expression.validate(variant.matrix.names().isEmpty() ? known + expression.names() : known);
}

class Reader {
public:
    Reader(const Node& list, QStringList& warnings)
        : m_benchmarks(asList(list))
        , m_warnings(warnings)
    {
    }

    std::vector<Benchmark> read()
    {
        std::vector<Benchmark> benchmarks;
        for (const Node& node : m_benchmarks) {
            Benchmark benchmark = readBenchmark(node);
            if (!benchmark.name.isEmpty() && std::ranges::count(benchmarks, benchmark.name, &Benchmark::name) > 0)
                throw InputError(node.where, text("another benchmark is named {}. Rename one of them.", benchmark.name));
            benchmarks.push_back(std::move(benchmark));
        }
        return benchmarks;
    }

private:
    Benchmark readBenchmark(const Node& node)
    {
        Fields fields(node, m_warnings);
        Benchmark benchmark;
        benchmark.name = node.find("run") != nullptr || node.find("variants") != nullptr ? asText(fields.require("name", "this benchmark"))
                                                                                         : fields.text("name");
        benchmark.timer = fields.read(
            "timer", [](const Node& each) { return static_cast<harness::TimerKind>(asChoice(each, {"cupti", "events", "wall"})); });
        for (const Node& overrides : fields.entries("variants")) {
            Variant variant = readChecked(node, overrides);
            variant.name = overrides.key;
            benchmark.variants.push_back(std::move(variant));
        }
        if (benchmark.variants.empty())
            benchmark.variants.push_back(readChecked(node, {}));

        benchmark.relativeTo = fields.text("relative_to");
        if (const QStringList names = keysOf(node.find("variants"));
            !benchmark.relativeTo.isEmpty() && !names.contains(benchmark.relativeTo))
            throw InputError(node.find("relative_to")->where,
                text(
                    "relative_to must name a variant.{} The variants are: {}.", suggestion(benchmark.relativeTo, names), names.join(", ")));
        return benchmark;
    }

    Variant readChecked(const Node& benchmark, const Node& overrides)
    {
        const Node merged = overlay(benchmark, overrides);
        Variant variant = readVariant(merged, overrides.key.isEmpty() ? benchmark : overrides, std::nullopt);
        if (variant.kind == Kind::HostCall)
            throw InputError(variant.where, "host: true is only for a check's reference; the GPU's timers cannot time a CPU function");
        if (const Node* check = merged.find("check"); check != nullptr && check->kind != Node::Kind::Null && !variant.program)
            variant.check = readCheck(*check, variant, {benchmark, merged, overrides.key});
        return variant;
    }

    /// `own` is the part of `merged` that was written for this variant alone.
    Variant readVariant(const Node& merged, const Node& own, std::optional<Backend> parentBackend)
    {
        Fields fields(merged, m_warnings);
        fields.allow(benchmarkKeys + QStringList{"check"});
        Variant variant;
        variant.where = own.where;
        variant.definition = definitionOf(merged);
        readEntry(fields, variant);
        variant.matrix.script = fields.text("matrix_from");
        fields.allow({"matrix"});
        if (variant.matrix.script.isEmpty())
            variant.matrix = fields.read("matrix", Matrix::read).value_or(Matrix());
        if (variant.kind == Kind::Command) {
            variant.backend = Backend::Program;
            variant.program = std::make_shared<ProgramSpec>(readProgram(fields, m_benchmarks, variant.matrix.names(), m_warnings));
        } else {
            readBuild(fields, variant, parentBackend);
            readLaunch(fields, variant, m_warnings);
        }
        const QStringList ownArguments = keysOf(own.find("args"));
        for (ArgSpec& spec : variant.args)
            spec.inherited = !ownArguments.contains(spec.name);
        variant.allowFailure = fields.read("allow_failure", asBool).value_or(false);
        variant.mustRun = fields.read("must_run", asBool).value_or(false);
        variant.targets = fields.texts("targets");
        variant.requirements = fields.read("requires", asExpressions).value_or(std::vector<Expression>());
        variant.timeout = fields.read("timeout", asSeconds);
        variant.threshold = fields.read("threshold", asPercent);
        fields.warnOfUnknownKeys();
        validateNames(variant);
        return variant;
    }

    struct Owner {
        const Node& benchmark;
        const Node& merged;
        QString variant;
    };

    CheckSpec readCheck(const Node& node, const Variant& subject, const Owner& owner)
    {
        Fields fields(node, m_warnings);
        CheckSpec check;
        check.where = node.where;
        readReference(fields.require("against", "a check"), subject, owner, check);
        check.rtol = fields.read("rtol", asNumber);
        check.atol = fields.read("atol", asNumber);
        check.outputs = fields.texts("outputs");
        check.sum = fields.read("reduce", [](const Node& each) { return asChoice(each, {"sum"}); }).has_value();
        fields.warnOfUnknownKeys();
        return check;
    }

    void readReference(const Node& against, const Variant& subject, const Owner& owner, CheckSpec& check)
    {
        if (const Node* file = against.find("file")) {
            check.file = asText(*file);
            return;
        }
        Variant reference = against.kind == Node::Kind::Map
            ? readVariant(overlay(without(owner.merged, {"init"}), against), against, subject.backend)
            : findReference(against, subject, owner);
        const bool itself = reference.kind == subject.kind && reference.entry == subject.entry && reference.source == subject.source
            && identity(reference.defines) == identity(subject.defines) && reference.flags == subject.flags;
        // Compared with itself, it could never fail.
        check.isReference = against.value == owner.variant ? !owner.variant.isEmpty()
                                                           : itself && against.kind != Node::Kind::Map && reference.name.isEmpty();
        if (check.isReference)
            return;
        if (reference.kind == Kind::HostCall) {
            reference.backend = subject.backend;
            reference.symbols.clear();
            if (backendOfFile(reference.source) == Backend::OpenCl)
                throw InputError(against.where, "a CPU reference cannot be in an OpenCL file. Add source, naming its C++ file.");
        }
        if (reference.kind == Kind::WholeFile || reference.backend != subject.backend)
            throw InputError(
                against.where, text("the reference must name a kernel or a call in the same back end ({})", nameOf(subject.backend)));
        check.reference = std::make_shared<Variant>(std::move(reference));
    }

    /// A variant, another benchmark, or else a function in the same source.
    Variant findReference(const Node& against, const Variant& subject, const Owner& owner)
    {
        const QString name = asText(against);
        const Node* variants = owner.benchmark.find("variants");
        const auto other = std::ranges::find_if(
            m_benchmarks, [&](const Node& node) { return node.find("name") != nullptr && node.find("name")->value == name; });
        Variant reference;
        if (const Node* overrides = variants != nullptr ? variants->find(name) : nullptr) {
            reference = readVariant(overlay(owner.benchmark, *overrides), *overrides, std::nullopt);
        } else if (other != m_benchmarks.end() && &*other != &owner.benchmark && other->find("variants") == nullptr) {
            reference = readVariant(*other, *other, std::nullopt);
        } else {
            const Node entry{
                .kind = Node::Kind::Scalar, .key = subject.kind == Kind::Call ? "call" : "kernel", .value = name, .where = against.where};
            Node overrides;
            overrides.set(entry);
            return readVariant(overlay(owner.merged, overrides), overrides, std::nullopt);
        }
        reference.name = name;
        return reference;
    }

    std::vector<Node> m_benchmarks;
    QStringList& m_warnings;
};

} // namespace

std::vector<Benchmark> readBenchmarks(const Node& list, QStringList& warnings)
{
    return Reader(list, warnings).read();
}

Node overlay(Node parent, const Node& overrides)
{
    if (std::ranges::any_of(entryKeys, [&](const QString& key) { return overrides.find(key) != nullptr; }))
        parent = without(parent, overrides.find("call") != nullptr ? entryKeys : entryKeys + QStringList{"init"});
    for (Node child : asMap(overrides)) {
        const Node* inherited = parent.find(child.key);
        if (inherited != nullptr && child.kind == Node::Kind::Map
            && QStringList{"args", "defines", "symbols", "matrix", "env"}.contains(child.key)) {
            Node merged = *inherited;
            for (const Node& entry : child.children)
                merged.set(entry);
            child = merged;
        }
        parent.set(child);
    }
    return parent;
}

std::optional<Backend> backendOfFile(const QString& path)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "cu" || suffix == "cuh")
        return Backend::Cuda;
    if (suffix == "hip")
        return Backend::Hip;
    return suffix == "cl" ? std::optional(Backend::OpenCl) : std::nullopt;
}

} // namespace gpuci
