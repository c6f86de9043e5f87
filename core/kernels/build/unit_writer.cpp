#include "core/kernels/build/unit_writer.h"

#include "core/kernels/build/architecture.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// Declares gpuciTypeINDEX and marks the function. A parameter list chooses among overloads.
QString mark(const QString& macro, qsizetype index, const QString& entry)
{
    const qsizetype list = entry.endsWith(')') ? entry.indexOf('(') : -1;
    const QString name = entry.left(list);
    const QString type = list < 0 ? text("decltype(&{})", name) : "void (*)" + entry.sliced(list);
    return text("using gpuciType{} = {};\n{}{})\n", index, type, macro, name);
}

QString include(const QString& path)
{
    return text("#include \"gpuci_root/{}\"\n", path);
}

/// NVIDIA's OpenCL driver caches by the main text alone, so that must change when a header does.
QString driverStamp(const Toolchain& toolchain, const remote::FileBundle& bundle)
{
    return traitsOf(toolchain.backend).compiledByDriver ? text("// {} {}\n", bundle.name(), toolchain.deviceVersion.simplified())
                                                        : QString();
}

} // namespace

UnitWriter::UnitWriter(Toolchain toolchain, const ProjectSnapshot& snapshot, const Variant& variant, const Parameters& scope)
    : m_toolchain(std::move(toolchain))
    , m_spec(kernelOf(variant))
    , m_sources(snapshot.payload.sources(variant))
    , m_folder(snapshot.project.folder)
    , m_defines(m_spec.defines)
{
    if (traitsOf(m_toolchain.backend).usesNvcc)
        m_flags = snapshot.project.nvccFlags;
    else if (!forDriver())
        m_flags = QStringList{"-O3", "-std=c++17"};
    // A CPU reference inherits the flags of its OpenCL kernel, which are not for a C++ compiler.
    for (const QString& flag : m_spec.flags)
        if (forDriver() || !flag.startsWith("-cl-"))
            m_flags << flag;
    m_toolchain = withArchitecture(m_toolchain, m_flags);
    for (Parameter& define : m_defines)
        define.value = substitute(define.value, scope);
}

Unit UnitWriter::builtIn(const Toolchain& toolchain, const QString& header)
{
    const BackendTraits& traits = traitsOf(toolchain.backend);
    const QString main = driverStamp(toolchain, harnessBundle()) + traits.runtimeInclude + text("#include \"gpuci_harness/{}\"\n", header);
    QStringList noFlags;
    return {withArchitecture(toolchain, noFlags), Unit::Product::Kernels,
        {{"main." + (traits.interpreted ? "cpp" : traits.suffixes.first()), main.toUtf8()}}};
}

void UnitWriter::allowDeviceLaunches()
{
    static const QRegularExpression relocatable("^(-rdc|--relocatable-device-code)");
    if (traitsOf(m_toolchain.backend).usesNvcc && m_flags.indexOf(relocatable) < 0)
        m_flags << "-rdc=true";
}

Unit UnitWriter::tokens() const
{
    Unit preprocessed = unit(Unit::Product::Tokens, prologue() + wholeSource());
    preprocessed.flags.removeIf([](const QString& flag) { return flag.startsWith("-cl-"); });
    return preprocessed;
}

Unit UnitWriter::kernels(const QStringList& entries) const
{
    QString main = prologue() + wholeSource() + symbolMarkers();
    for (qsizetype i = 0; i < entries.size(); ++i)
        main += mark(text("GPUCI_MARK_KERNEL({}, ", i), i, entries[i]);
    return unit(Unit::Product::Kernels, main);
}

Unit UnitWriter::library(const QString& entry, const QString& init, const std::vector<size_t>& initPositions) const
{
    QString main =
        "#include <gpuci_call.h>\n" + prologue() + include(m_sources.files.first()) + symbolMarkers() + mark("GPUCI_CALL(", 0, entry);
    if (!init.isEmpty())
        main += text("GPUCI_INIT(({}), {})\n", init, fmt::join(initPositions, ", "));
    QStringList addresses;
    for (const ArgSpec& symbol : m_spec.symbols)
        addresses << text("gpuci::symbolAddress({})", symbol.name);
    if (!addresses.isEmpty())
        main += text("GPUCI_SYMBOL_ADDRESSES({})\n", addresses.join(", "));
    return linked(Unit::Product::Library, main);
}

Unit UnitWriter::program(bool link) const
{
    return linked(link ? Unit::Product::Program : Unit::Product::Objects, prologue() + include(m_sources.files.first()));
}

QString UnitWriter::settings() const
{
    QStringList words = m_flags;
    for (const auto& [name, value] : m_defines)
        words << text("-D{}={}", name, value);
    return words.join(' ');
}

QString UnitWriter::withUserPaths(QString log) const
{
    const auto replace = [&](const QString& link, const QString& folder) {
        const QString shown = QDir::cleanPath(QDir::current().relativeFilePath(m_folder.absoluteFilePath(folder)));
        log.replace("./" + link, link).replace(link, shown.isEmpty() || shown == "." ? "" : shown + '/');
    };
    replace("gpuci_root/", ".");
    for (qsizetype i = 0; i < m_sources.includeDirs.size(); ++i)
        replace(text("gpuci_include_{}/", i), m_sources.includeDirs[i]);
    static const QRegularExpression ourInclude(
        R"(^In file included from (main\.\w+|<\w+>|\S*tempfile\S*\.cl):\d+[:,]\n)", QRegularExpression::MultilineOption);
    return log.remove(ourInclude);
}

bool UnitWriter::forDriver() const
{
    return traitsOf(m_toolchain.backend).compiledByDriver && m_spec.subject != KernelSpec::Subject::HostCall;
}

QString UnitWriter::suffix() const
{
    const BackendTraits& traits = traitsOf(m_toolchain.backend);
    return traits.interpreted || (traits.compiledByDriver && !forDriver()) ? "cpp" : traits.suffixes.first();
}

/// The defines come after our headers, so that a name such as N or T cannot break those.
QString UnitWriter::prologue() const
{
    QString lines = forDriver() ? driverStamp(m_toolchain, m_sources.bundle) : "#include <gpuci.h>\n#include <gpuci_signature.h>\n";
    if (m_algorithm)
        lines += "#include <algorithm>\n";
    for (const auto& [name, value] : m_defines)
        lines += text("#undef {0}\n#define {0} {1}\n", name, value);
    return lines;
}

/// Device code from all the files as one, which needs no device linking.
QString UnitWriter::wholeSource() const
{
    QString lines = include(m_sources.files.first());
    for (const QString& file : m_sources.files.sliced(1))
        if (!m_spec.isCall() && backendOfFile(file))
            lines += include(file);
    return lines;
}

QString UnitWriter::symbolMarkers() const
{
    QString lines;
    for (size_t i = 0; i < m_spec.symbols.size(); ++i)
        lines += text("GPUCI_MARK_SYMBOL({}, {})\n", i, m_spec.symbols[i].name);
    return lines;
}

Unit UnitWriter::linked(Unit::Product product, const QString& main) const
{
    QStringList libraries;
    for (const QString& library : m_spec.libs)
        libraries << (library.startsWith('-') ? library : "-l" + library);
    Unit built = unit(product, main, libraries);
    for (qsizetype i = 1; i < m_sources.files.size(); ++i) {
        const QString& file = m_sources.files[i];
        const QString kind = QFileInfo(file).suffix();
        if (QStringList{"cu", "hip", "cpp", "cc", "cxx"}.contains(kind))
            built.files.push_back({text("extra{}.{}", i, suffix()), (prologue() + include(file)).toUtf8()});
        else if (kind == "c")
            built.files.push_back({text("extra{}.c", i), include(file).toUtf8()});
    }
    return built;
}

Unit UnitWriter::unit(Unit::Product product, const QString& main, const QStringList& libraries) const
{
    return {m_toolchain, product, {{"main." + suffix(), main.toUtf8()}}, &m_sources, m_flags + libraries};
}

} // namespace gpuci
