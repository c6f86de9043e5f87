#include "core/kernels/build/loader.h"

#include "core/format/symbols.h"
#include "core/kernels/build/architecture.h"
#include "core/kernels/build/listing.h"
#include "core/kernels/build/resources.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// A short `timeout` is meant for the kernel, not for its compiler.
constexpr double leastBuildSeconds = 120;

double buildSeconds(const Loader::Source& source)
{
    return std::max(source.timeout, leastBuildSeconds);
}

Contents contentsOf(const Declarations& declarations)
{
    Contents contents{declarations.plainKernels(), {}, {}, false, declarations.hasTimedBlocks};
    for (const FunctionDeclaration& function : declarations.functions) {
        contents.hasMain = contents.hasMain || function.name == "main";
        if (!function.kernel || !function.defined || (function.isTemplate && function.templateParameters.isEmpty()))
            continue;
        contents.declared.emplace_back(function).usage = declarations.usageOf(function);
        if (function.isTemplate)
            contents.templates << text("{}<{}>", function.name, function.templateParameters.join(", "));
    }
    return contents;
}

[[noreturn]] void refuseMissing(const Variant& variant, const QString& what, const QString& entry, const QStringList& known)
{
    throw BuildFailure{Status::CompileError,
        text("{} has no {} named {}.{}{}", variant.source, what, baseName(entry), suggestion(baseName(entry), known),
            known.isEmpty() ? "" : text(" It has: {}.", known.mid(0, 20).join(", ")))};
}

/// The entry with its namespace, if it was written without.
QString qualified(const QString& entry, const Declarations& declarations)
{
    const auto found = declarations.named(entry);
    return found.empty() ? entry : found.front()->name + entry.sliced(baseName(entry).size());
}

/// A launcher may share its kernel's name. Its parameter list then tells them apart.
QString withoutKernelNamesakes(const QString& entry, const Declarations& declarations)
{
    auto found = declarations.named(entry);
    const bool shared = std::erase_if(found, [](const FunctionDeclaration* each) { return each->kernel; }) > 0;
    return shared && !found.empty() && !entry.endsWith(')') ? text("{}({})", entry, found.front()->parameterTypes.join(", ")) : entry;
}

/// Gives the parameters their names, and warns of device data that nothing fills.
void addDeclaration(Loaded& loaded, const Declarations& declarations, const QString& entry, const Variant& variant)
{
    std::vector<FunctionParameter>& parameters = loaded.function.parameters;
    const auto namesakes = declarations.named(entry);
    const auto found =
        std::ranges::find(namesakes, std::ssize(parameters), [](const FunctionDeclaration* each) { return each->parameterNames.size(); });
    for (size_t i = 0; i < parameters.size(); ++i) {
        const QString name = found != namesakes.end() ? (*found)->parameterNames[static_cast<qsizetype>(i)] : QString();
        parameters[i].name = name.isEmpty() ? text("arg{}", i) : name;
    }
    if (found == namesakes.end())
        return;
    const Usage& usage = loaded.usage.emplace(declarations.usageOf(**found));
    loaded.launchesFromDevice = declarations.launchesFromDevice && usage.launches;
    std::erase_if(loaded.reachable,
        [&](const auto& kernel) { return !usage.mentions.contains(baseName(kernelName(kernel.first)).section("::", -1)); });
    const auto init = declarations.named(kernelOf(variant).init);
    const bool copiesItself = kernelOf(variant).subject == KernelSpec::Subject::Call
        && (!init.empty() || std::ranges::any_of(usage.mentions, [](const QString& name) { return name.contains("Symbol"); }));
    for (const auto& [name, constant] : declarations.uninitialised) {
        const QString word = name.section("::", -1);
        if (!copiesItself && usage.mentions.contains(word) && (constant || !usage.writes.contains(word))
            && std::ranges::count(kernelOf(variant).symbols, name, &ArgSpec::name) == 0)
            loaded.warnings << text("it reads {0}, which nothing fills, so it sees zeros. Add symbols: {{{0}: {{fill: random}}}}.", name);
    }
}

/// Where each of init's parameters lies among the timed function's.
std::vector<size_t> initPositions(const Declarations& declarations, const QString& entry, const QString& init, const Variant& variant)
{
    static const QRegularExpression supplied("Stream_t$|[Hh]andle(_t)?$");
    const auto timed = declarations.named(entry);
    const auto found = declarations.named(init);
    if (found.empty() || timed.empty())
        refuseMissing(variant, "function", found.empty() ? init : entry, {});
    std::vector<size_t> positions;
    for (qsizetype i = 0; i < found.front()->parameterNames.size(); ++i) {
        const QString name = found.front()->parameterNames[i];
        const qsizetype position = timed.front()->parameterNames.indexOf(name);
        if (position < 0 && !found.front()->parameterTypes[i].contains(supplied))
            throw InputError(variant.where,
                text("{} takes {}, but {} does not. An init function's parameters are matched to the timed function's by name.", init, name,
                    entry));
        positions.push_back(static_cast<size_t>(position < 0 ? timed.front()->parameterNames.size() : position));
    }
    return positions;
}

} // namespace

Loader::Loader(Compiler& compiler, Toolchain toolchain)
    : m_compiler(compiler)
    , m_toolchain(std::move(toolchain))
{
}

std::optional<QString> Loader::builtIn(const QString& header)
{
    const Built* built = m_compiler.want(UnitWriter::builtIn(m_toolchain, header), leastBuildSeconds);
    if (built != nullptr && !built->exit.is(0))
        throw BuildFailure{Status::CompileError, text("this compiler cannot build for {}:\n{}", m_toolchain.arch, diagnostics(built->log))};
    return built != nullptr ? std::optional(built->modulePath()) : std::nullopt;
}

std::optional<Contents> Loader::contents(const Source& source)
{
    UnitWriter writer(m_toolchain, source.snapshot, source.variant, source.scope);
    if (!traitsOf(m_toolchain.backend).compiledByDriver) {
        const Declarations* declarations = read(writer, source);
        return declarations != nullptr ? std::optional(contentsOf(*declarations)) : std::nullopt;
    }
    const Built* built = build(writer, writer.kernels({}), source);
    const Declarations* declarations = readIfPossible(writer, source);
    if (built == nullptr || declarations == nullptr)
        return std::nullopt;
    Contents contents;
    for (const auto& [index, function] : moduleOf(*built, source.variant).functions) {
        contents.kernels << function.symbol;
        FunctionDeclaration& declared = contents.declared.emplace_back();
        declared.name = function.symbol;
        const auto found = declarations->named(function.symbol);
        declared.defined = !found.empty();
        if (declared.defined)
            declared.usage = declarations->usageOf(*found.front());
        for (const FunctionParameter& parameter : function.parameters) {
            declared.parameterNames << parameter.name;
            declared.parameterTypes << (parameter.passing == Passing::Local                 ? "__local "
                                               : parameter.passing == Passing::ConstPointer ? "const "
                                                                                            : "")
                    + parameter.type;
        }
    }
    return contents;
}

std::optional<Loaded> Loader::kernel(const Source& source, const QString& entry)
{
    if (traitsOf(m_toolchain.backend).compiledByDriver)
        return driverKernel(source, entry);
    UnitWriter writer(m_toolchain, source.snapshot, source.variant, source.scope);
    // A named kernel nearly always builds as it is written, so that need not wait for the tokens.
    const bool named = kernelOf(source.variant).subject == KernelSpec::Subject::Kernel;
    const Built* built = named ? m_compiler.want(writer.kernels({entry}), buildSeconds(source)) : nullptr;
    const Declarations* declarations = read(writer, source);
    if (declarations == nullptr || (named && built == nullptr))
        return std::nullopt;

    const QString name = qualified(entry, *declarations);
    QStringList entries{name};
    if (built == nullptr || !built->exit.is(0)) {
        const Contents contents = contentsOf(*declarations);
        if (!contents.kernels.contains(name) && name == baseName(name) && source.variant.includeDirs.isEmpty())
            refuseMissing(source.variant, "plain kernel", entry, contents.kernels + contents.templates);
        if (!named && name == baseName(name)) {
            entries = contents.kernels; // a whole file's kernels share one build
            entries.removeIf([](const QString& kernel) { return kernel.endsWith(')'); });
        }
        built = build(writer, writer.kernels(entries), source);
    }
    if (built == nullptr)
        return std::nullopt;
    Loaded loaded = describe(writer, *built, source, static_cast<int>(entries.indexOf(name)));
    if (loaded.function.symbol.isEmpty())
        throw BuildFailure{
            Status::CompileError, text("{} is not a kernel that {} defines. For a host function, use call.", entry, source.variant.source)};
    addDeclaration(loaded, *declarations, name, source.variant);
    return loaded;
}

std::optional<Loaded> Loader::driverKernel(const Source& source, const QString& entry)
{
    const auto offered = contents(source);
    if (!offered)
        return std::nullopt;
    if (!offered->kernels.contains(entry))
        refuseMissing(source.variant, "kernel", entry, offered->kernels);
    const UnitWriter writer(m_toolchain, source.snapshot, source.variant, source.scope);
    const qsizetype index = offered->kernels.indexOf(entry);
    Loaded loaded = describe(writer, *build(writer, writer.kernels({}), source), source, static_cast<int>(index));
    if (const FunctionDeclaration& declared = offered->declared.at(static_cast<size_t>(index)); declared.defined)
        loaded.usage = declared.usage;
    return loaded;
}

std::optional<Loaded> Loader::call(const Source& source, const QString& entry)
{
    UnitWriter writer(m_toolchain, source.snapshot, source.variant, source.scope);
    const Declarations* declarations = read(writer, source);
    if (declarations == nullptr)
        return std::nullopt;
    const QString name = withoutKernelNamesakes(qualified(entry, *declarations), *declarations);
    if (const auto found = declarations->named(name); !found.empty() && found.front()->kernel)
        throw InputError(source.variant.where, text("{} is a kernel. Name it with kernel, not call.", entry));
    const QString init = kernelOf(source.variant).init.isEmpty()
        ? QString()
        : qualified(substituteInName(kernelOf(source.variant).init, source.scope), *declarations);
    const auto positions = init.isEmpty() ? std::vector<size_t>() : initPositions(*declarations, name, init, source.variant);
    const Built* built = build(writer, writer.library(name, init, positions), source);
    if (built == nullptr)
        return std::nullopt;
    Loaded loaded = describe(writer, *built, source, 0);
    if (loaded.function.symbol.isEmpty())
        throw BuildFailure{
            Status::CompileError, "cannot read the function's signature: call needs a Linux host, and no link-time optimisation"};
    loaded.initPositions = positions;
    addDeclaration(loaded, *declarations, name, source.variant);
    return loaded;
}

std::optional<Loaded> Loader::program(const Source& source, bool link)
{
    UnitWriter writer(m_toolchain, source.snapshot, source.variant, source.scope);
    writer.includeAlgorithm();
    const Built* built = build(writer, writer.program(link), source);
    return built != nullptr ? std::optional(describe(writer, *built, source, 0)) : std::nullopt;
}

bool Loader::addListing(const Source& source, Loaded& loaded)
{
    Unit listed = loaded.built->unit;
    listed.product = Unit::Product::Listing;
    const Built* built = m_compiler.want(listed, buildSeconds(source));
    if (built == nullptr)
        return false;
    if (!built->exit.is(0))
        loaded.warnings << "its generated code could not be listed: " + diagnostics(built->log).left(500);
    const GeneratedCode listing = readListing(QString::fromUtf8(built->product), loaded.function.symbol);
    loaded.function.code.listing = listing.instructions;
    loaded.function.code.language = listing.language;
    return true;
}

const Built* Loader::build(const UnitWriter& writer, const Unit& unit, const Source& source)
{
    const double seconds = buildSeconds(source);
    const Built* built = m_compiler.want(unit, seconds);
    if (built == nullptr || built->exit.is(0))
        return built;
    if (built->exit.timedOut())
        throw BuildFailure{Status::Timeout, text("the compiler did not finish in {} s. Raise timeout.", seconds)};
    const QString words = writer.withUserPaths(diagnostics(built->log));
    static const QRegularExpression tooLarge(R"(.*(uses too much shared data|local memory (limit exceeded|\(\d+\) exceeds limit)).*)");
    if (const QRegularExpressionMatch match = tooLarge.match(words); match.hasMatch() && source.variant.matrix.isSweep())
        throw BuildFailure{Status::Skipped, "it needs more static shared memory than the device has: " + match.captured().simplified()};
    if (words.contains("Parsing error near '}'"))
        throw BuildFailure{
            Status::CompileError, "NVIDIA's OpenCL compiler cannot describe a kernel that has no parameters. Give each one.\n" + words};
    throw BuildFailure{Status::CompileError, words.isEmpty() ? "the compiler failed without a word; is the disk full?" : words};
}

const Declarations* Loader::read(UnitWriter& writer, const Source& source)
{
    const Built* built = build(writer, writer.tokens(), source);
    if (built == nullptr)
        return nullptr;
    const Declarations& declarations = *readIfPossible(writer, source);
    if (declarations.usesStandardLibrary)
        writer.includeAlgorithm();
    if (declarations.launchesFromDevice)
        writer.allowDeviceLaunches();
    return &declarations;
}

const Declarations* Loader::readIfPossible(const UnitWriter& writer, const Source& source)
{
    const Built* built = m_compiler.want(writer.tokens(), buildSeconds(source));
    if (built == nullptr)
        return nullptr;
    if (!m_declarations.contains(built->name))
        m_declarations[built->name] = Declarations::parse(QString::fromUtf8(built->product));
    return &m_declarations[built->name];
}

const Module& Loader::moduleOf(const Built& built, const Variant& variant)
{
    if (!m_modules.contains(built.name)) {
        QStringList symbols;
        for (const ArgSpec& symbol : kernelOf(variant).symbols)
            symbols << symbol.name;
        const bool records = traitsOf(m_toolchain.backend).compiledByDriver && kernelOf(variant).subject != KernelSpec::Subject::HostCall;
        m_modules[built.name] = records ? Module::fromRecords(built.product) : Module::fromElf(built.product, built.log, symbols);
    }
    return m_modules[built.name];
}

Loaded Loader::describe(const UnitWriter& writer, const Built& built, const Source& source, int index)
{
    const Module& module = moduleOf(built, source.variant);
    Loaded loaded;
    loaded.built = &built;
    loaded.modulePath = built.modulePath();
    if (module.functions.contains(index))
        loaded.function = module.functions.at(index);
    for (const auto& [position, symbol] : module.symbols)
        loaded.symbols.push_back(symbol);
    loaded.variables = module.variables;
    loaded.reachable = loaded.function.kernels;
    Code& code = loaded.function.code;
    if (code.hash.isEmpty())
        code.hash = remote::contentHash((built.name + built.hostInputs).toUtf8()); // host code is the same only if all that went into it is
    code.sourceHash = source.snapshot.payload.sources(source.variant).bundle.name().section('-', 1);
    code.flags = writer.settings();
    code.arch = describeArchitecture(built.unit.toolchain);
    loaded.diagnostics = writer.withUserPaths(diagnostics(built.log));
    loaded.compileSeconds = built.seconds;
    return loaded;
}

} // namespace gpuci
