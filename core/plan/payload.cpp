#include "core/plan/payload.h"

#include <QCryptographicHash>
#include <QRegularExpression>

namespace gpuci {
namespace {

constexpr qint64 mostBytesSent = 2LL << 30;

QString keyOf(const Variant& variant)
{
    return (QStringList{variant.source} + variant.sources + QStringList{""} + variant.includeDirs).join(QChar(0));
}

struct Include {
    QString name;
    bool quoted;
};

/// Every header that the file might include. Sending one that an #if leaves out does no harm;
/// names in #define lines cover `#include MACRO`.
std::vector<Include> includesOf(const remote::File& file)
{
    static const QRegularExpression directive(R"re(#\s*(?:include(?:_next)?|import|define\s+\w+)\s*(?:"([^"\n]+)"|<([^>\n]+)>))re");
    QByteArray content;
    file.read([&](const QByteArray& piece) { content += piece; });
    std::vector<Include> includes;
    for (const QRegularExpressionMatch& match : directive.globalMatch(QString::fromUtf8(content)))
        includes.push_back({match.captured(1) + match.captured(2), !match.captured(1).isEmpty()});
    return includes;
}

qsizetype levelsAbove(const QString& path)
{
    return path.split('/').count("..");
}

} // namespace

Payload::Payload(const Project& project, const SourceTree& tree)
    : m_folder(project.folder)
{
    for (const Benchmark& benchmark : project.benchmarks) {
        qint64 bytes = 0;
        for (const Variant& variant : benchmark.variants) {
            bytes += add(variant, tree);
            if (variant.check && variant.check->reference)
                bytes += add(*variant.check->reference, tree);
            if (variant.check && !variant.check->file.isEmpty())
                bytes += addData(variant.check->file, variant.check->where, tree);
        }
        if (bytes > mostBytesSent)
            throw InputError(benchmark.variants.front().where,
                text("{} would send more than the limit of 2 GiB. Generate its inputs with fill.", benchmark.label()));
    }
}

qint64 Payload::add(const Variant& variant, const SourceTree& tree)
{
    qint64 bytes = 0;
    if (variant.backend != Backend::Program && !m_sources.contains(keyOf(variant)))
        for (const remote::File& file : m_sources.emplace(keyOf(variant), collect(variant, tree)).first->second.parcel.files())
            bytes += file.size();
    for (const auto* specs : {&variant.args, &variant.symbols})
        for (const ArgSpec& spec : *specs)
            if (spec.fill && spec.fill->kind == FillSpec::Kind::File)
                bytes += addData(spec.fill->file, spec.where, tree);
    return bytes;
}

qint64 Payload::addData(const QString& path, const Location& where, const SourceTree& tree)
{
    if (m_data.contains(path))
        return 0;
    remote::File file = require(fromFolder(path), where, tree);
    if (file.size() <= mostBytesSent) {
        const DataLayout layout = readLayout(file);
        file.path = "data";
        m_data.emplace(path, DataFile{remote::Parcel({file}), layout});
    }
    return file.size();
}

Sources Payload::collect(const Variant& variant, const SourceTree& tree)
{
    QStringList named;
    std::vector<remote::File> files;
    for (const QString& path : QStringList{variant.source} + variant.sources) {
        if (path.contains('"') || path.contains('\n'))
            throw InputError(
                variant.where, text("C++ cannot #include {}, because of the quote or line break in its name. Rename it.", path));
        if (!named.contains(fromFolder(path))) {
            named << fromFolder(path);
            files.push_back(require(named.last(), variant.where, tree));
        }
    }

    QStringList searched;
    for (const QString& folder : variant.includeDirs)
        searched << fromFolder(folder);
    QSet<QString> seen(named.begin(), named.end());
    QSet<QString> fruitful;
    for (size_t next = 0; next < files.size(); ++next) {
        const QString beside = QFileInfo(files[next].path).path();
        for (const auto& [name, quoted] : includesOf(files[next])) {
            for (const QString& folder : quoted ? QStringList{beside} + searched : searched) {
                const QString path = QDir::cleanPath(folder + '/' + name);
                if (QDir::isAbsolutePath(name) || seen.contains(path))
                    continue;
                seen.insert(path);
                if (const auto header = tree.find(path)) {
                    files.push_back(m_files[path] = *header);
                    fruitful.insert(folder);
                }
            }
        }
    }

    QStringList local;
    QStringList onHost;
    for (const QString& folder : variant.includeDirs) {
        if (QDir::isAbsolutePath(folder) && !fruitful.contains(fromFolder(folder)))
            onHost << folder;
        else
            local << fromFolder(folder);
    }
    // Deep enough that files above the project's folder stay inside the parcel.
    qsizetype depth = 0;
    for (const remote::File& file : files)
        depth = std::max(depth, levelsAbove(file.path));
    const QString root = "files" + QString("/gpuci_up").repeated(depth);
    for (remote::File& file : files)
        file.path = QDir::cleanPath(root + '/' + file.path);
    files.push_back({root + "/.gpuci_root", {}});
    return {remote::Parcel(std::move(files)), root, named, local, onHost};
}

remote::File Payload::require(const QString& path, const Location& where, const SourceTree& tree)
{
    const auto file = tree.find(path);
    if (!file)
        throw InputError(where, text("cannot find {}. Paths lead from the project file's folder.", path));
    return m_files[path] = *file;
}

QString Payload::fromFolder(const QString& path) const
{
    const QString absolute = path.startsWith("~/") ? QDir::home().filePath(path.sliced(2)) : m_folder.absoluteFilePath(path);
    const QString relative = m_folder.relativeFilePath(QDir::cleanPath(absolute));
    return relative.isEmpty() ? "." : QDir::cleanPath(relative);
}

const Sources& Payload::sources(const Variant& variant) const
{
    return m_sources.at(keyOf(variant));
}

std::vector<const remote::Parcel*> Payload::parcels() const
{
    std::vector<const remote::Parcel*> all;
    all.reserve(m_sources.size() + m_data.size());
    for (const auto& [key, sources] : m_sources)
        all.push_back(&sources.parcel);
    for (const auto& [path, data] : m_data)
        all.push_back(&data.parcel);
    return all;
}

std::vector<StoredFile> Payload::storedFiles() const
{
    std::vector<StoredFile> stored;
    stored.reserve(m_files.size());
    for (const auto& [path, file] : m_files)
        stored.push_back({path, fileHash(file), file.size() <= smallFileBytes ? std::optional(file.content) : std::nullopt});
    return stored;
}

QStringList Payload::paths() const
{
    QStringList all;
    for (const auto& [path, file] : m_files)
        all << path;
    return all;
}

QString fileHash(const remote::File& file)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    file.read([&](const QByteArray& piece) { hash.addData(piece); });
    return QString::fromLatin1(hash.result().toHex());
}

} // namespace gpuci
