#include "core/build/unit.h"

#include "core/project/benchmark_reader.h"
#include "remote/shell.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace gpuci {
namespace {

using remote::quote;

std::vector<remote::File> embedded(const QString& folder)
{
    std::vector<remote::File> files;
    for (QDirIterator next(folder, QDir::Files, QDirIterator::Subdirectories); next.hasNext();) {
        const QString path = next.next();
        files.push_back({QDir(folder).relativeFilePath(path), readInputFile(path, 1)});
    }
    return files;
}

/// The device's architecture replaces any that the flags name, unless they ask for its own
/// extended set, such as sm_90a.
QString takeArchitecture(QStringList& flags, const QString& arch)
{
    static const QRegularExpression flag(
        "^--?(arch|gpu-architecture|gencode|generate-code|code|gpu-code|offload-arch|amdgpu-target)(=.*)?$");
    const QRegularExpression extended(text(R"((?:sm|compute)_{}([af])\b)", QRegularExpression::escape(arch.mid(3))));
    QString extension;
    for (qsizetype i = 0; (i = flags.indexOf(flag, i)) >= 0;) {
        QString taken = flags.takeAt(i);
        if (!taken.contains('=') && i < flags.size())
            taken += '=' + flags.takeAt(i);
        extension = std::max(extension, extended.match(taken).captured(1));
    }
    return arch + extension;
}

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

QString suffixOf(Backend backend)
{
    return backend == Backend::Cuda ? "cu" : backend == Backend::Hip ? "hip" : "cl";
}

QString buildScript(const Toolchain& toolchain, const QString& command)
{
    return text("arch={} device={}\n{}\n", quote(toolchain.arch), quote(toolchain.deviceUuid), command);
}

/// NVIDIA's OpenCL driver caches by the main text alone, so that must change when a header does.
QString openClStamp(const Toolchain& toolchain, const remote::Parcel& parcel)
{
    return toolchain.backend == Backend::OpenCl ? text("// {} {}\n", parcel.name(), toolchain.deviceVersion.simplified()) : QString();
}

} // namespace

QString Unit::name() const
{
    QByteArray all = harnessParcel().name().toUtf8();
    for (const remote::File& file : files)
        all += '\0' + file.path.toUtf8() + '\0' + file.content;
    return remote::contentHash(all);
}

Unit Unit::listing() const
{
    Unit listed = *this;
    QByteArray& script = std::ranges::find(listed.files, "build.sh", &remote::File::path)->content;
    const qsizetype command = script.indexOf("\nmake_");
    script.replace(command, script.indexOf(' ', command) - command, "\nmake_listing");
    return listed;
}

const remote::Parcel& harnessParcel()
{
    static const remote::Parcel parcel(embedded(":/harness"));
    return parcel;
}

remote::File harnessScripts()
{
    remote::File all{"harness.sh", {}};
    for (const remote::File& file : harnessParcel().files())
        if (file.path.endsWith(".sh"))
            all.content += file.content;
    return all;
}

UnitWriter::UnitWriter(Toolchain toolchain, const Side& side, const Variant& variant, const Parameters& scope)
    : m_toolchain(std::move(toolchain))
    , m_variant(variant)
    , m_sources(side.payload.sources(variant))
    , m_folder(side.project.folder)
    , m_defines(variant.defines)
{
    if (m_toolchain.backend == Backend::Cuda)
        m_flags = side.project.nvccFlags;
    else if (!forOpenClDevice())
        m_flags = QStringList{"-O3", "-std=c++17"};
    // A CPU reference inherits the flags of its OpenCL kernel, which are not for a C++ compiler.
    for (const QString& flag : variant.flags)
        if (forOpenClDevice() || !flag.startsWith("-cl-"))
            m_flags << flag;
    m_toolchain.arch = takeArchitecture(m_flags, m_toolchain.arch);
    for (Parameter& define : m_defines)
        define.value = substitute(define.value, scope);
}

Unit UnitWriter::builtIn(const Toolchain& toolchain, const QString& header)
{
    const QString main = openClStamp(toolchain, harnessParcel())
        + (toolchain.backend == Backend::Hip ? "#include <hip/hip_runtime.h>\n" : "") + text("#include \"gpuci_harness/{}\"\n", header);
    return {{{"main." + suffixOf(toolchain.backend), main.toUtf8()}, {"build.sh", buildScript(toolchain, "make_kernels -I.").toUtf8()}}};
}

Unit UnitWriter::tokens() const
{
    return unit("make_tokens", prologue() + wholeSource());
}

Unit UnitWriter::kernels(const QStringList& entries) const
{
    QString main = prologue() + wholeSource() + symbolMarkers();
    for (qsizetype i = 0; i < entries.size(); ++i)
        main += mark(text("GPUCI_MARK_KERNEL({}, ", i), i, entries[i]);
    return unit("make_kernels", main);
}

Unit UnitWriter::library(const QString& entry, const QString& init, const std::vector<size_t>& initPositions) const
{
    QString main =
        "#include <gpuci_call.h>\n" + prologue() + include(m_sources.files.first()) + symbolMarkers() + mark("GPUCI_CALL(", 0, entry);
    if (!init.isEmpty())
        main += text("GPUCI_INIT(({}), {})\n", init, fmt::join(initPositions, ", "));
    QStringList addresses;
    for (const ArgSpec& symbol : m_variant.symbols)
        addresses << text("gpuci::symbolAddress({})", symbol.name);
    if (!addresses.isEmpty())
        main += text("GPUCI_SYMBOL_ADDRESSES({})\n", addresses.join(", "));
    return linked("make_library", main);
}

Unit UnitWriter::program(bool link) const
{
    return linked(link ? "make_program" : "make_objects", prologue() + include(m_sources.files.first()));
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

bool UnitWriter::forOpenClDevice() const
{
    return m_toolchain.backend == Backend::OpenCl && m_variant.kind != Variant::Kind::HostCall;
}

QString UnitWriter::suffix() const
{
    return m_toolchain.backend == Backend::OpenCl && !forOpenClDevice() ? "cpp" : suffixOf(m_toolchain.backend);
}

/// The defines come after our headers, so that a name such as N or T cannot break those.
QString UnitWriter::prologue() const
{
    QString lines = forOpenClDevice() ? openClStamp(m_toolchain, m_sources.parcel) : "#include <gpuci.h>\n#include <gpuci_signature.h>\n";
    if (m_algorithm)
        lines += "#include <algorithm>\n";
    for (const auto& [name, value] : m_defines)
        lines += text("#undef {0}\n#define {0} {1}\n", name, value);
    return lines;
}

/// Device code from all the files as one, which needs no device linking.
QString UnitWriter::wholeSource() const
{
    const bool linksOthers = m_variant.kind == Variant::Kind::Call || m_variant.kind == Variant::Kind::HostCall;
    QString lines = include(m_sources.files.first());
    for (const QString& file : m_sources.files.sliced(1))
        if (!linksOthers && backendOfFile(file))
            lines += include(file);
    return lines;
}

QString UnitWriter::symbolMarkers() const
{
    QString lines;
    for (size_t i = 0; i < m_variant.symbols.size(); ++i)
        lines += text("GPUCI_MARK_SYMBOL({}, {})\n", i, m_variant.symbols[i].name);
    return lines;
}

Unit UnitWriter::linked(const QString& make, const QString& main) const
{
    QStringList libraries;
    for (const QString& library : m_variant.libs)
        libraries << (library.startsWith('-') ? library : "-l" + library);
    Unit built = unit(make, main, libraries);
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

Unit UnitWriter::unit(const QString& make, const QString& main, const QStringList& libraries) const
{
    QString command = text("ln -s \"$cache\"/{}/{} gpuci_root\n", m_sources.parcel.name(), m_sources.root);
    QStringList flags{"-I.", "-Igpuci_harness/include"};
    for (qsizetype i = 0; i < m_sources.includeDirs.size(); ++i) {
        command += text("ln -s {} gpuci_include_{}\n", quote("gpuci_root/" + m_sources.includeDirs[i]), i);
        flags << text("-Igpuci_include_{}", i);
    }
    for (qsizetype i = 0; i < m_sources.hostIncludeDirs.size(); ++i) {
        command += text("ln -s {} gpuci_host_{}\n", quote(m_sources.hostIncludeDirs[i]), i);
        flags << text("-Igpuci_host_{}", i);
    }
    if (m_toolchain.lineInfo)
        flags << "-lineinfo";
    command += make + ' ' + quote(flags + m_flags + libraries);
    return {{{"main." + suffix(), main.toUtf8()}, {"build.sh", buildScript(m_toolchain, command).toUtf8()}}, &m_sources};
}

} // namespace gpuci
