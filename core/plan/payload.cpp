#include "core/plan/payload.h"

#include "core/plan/file_kinds.h"
#include "core/plan/listing.h"
#include "core/plan/work_tree.h"
#include "core/project/kind.h"

#include <QCryptographicHash>
#include <QRegularExpression>

namespace gpuci {
namespace {

constexpr qint64 mostBytesSent = 2LL << 30;
constexpr qint64 mostBytesEmbedded = 32LL << 20;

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

/// Replaces each file's `order` by its rank, so that the same order is the same on any machine.
template <class File> void rankByOrder(std::vector<File>& files)
{
    std::map<qint64, qint64> ranks;
    for (const File& file : files)
        ranks[file.order] = 0;
    for (qint64 next = 0; auto& [order, rank] : ranks)
        rank = next++;
    for (File& file : files)
        file.order = ranks[file.order];
}

/// Deep enough that files above the project's folder stay inside the bundle.
Sources pack(std::vector<remote::File> files)
{
    qsizetype depth = 0;
    QStringList paths;
    for (const remote::File& file : files) {
        depth = std::max(depth, levelsAbove(file.path));
        paths << file.path;
    }
    const QString root = "files" + QString("/gpuci_up").repeated(depth);
    for (remote::File& file : files)
        file.path = QDir::cleanPath(root + '/' + file.path);
    files.push_back({root + "/.gpuci_root", {}});
    return {remote::FileBundle(std::move(files)), root, {}, {}, {}, paths, {}};
}

} // namespace

Payload::Payload(const Project& project, const SourceTree& tree)
    : m_folder(project.folder)
    , m_projectFile(project.document.where.file.section('/', -1))
{
    for (const Benchmark& benchmark : project.benchmarks) {
        m_bytes = 0;
        for (const Variant& variant : benchmark.variants)
            variant.kind->addFiles(variant, *this, tree);
        if (m_bytes > mostBytesSent)
            throw InputError(benchmark.variants.front().where,
                text("{} would send more than the limit of 2 GiB. Generate its inputs with fill.", benchmark.label()));
    }
}

void Payload::add(const Variant& variant, Sources sources)
{
    m_bytes += sources.bundle.size();
    m_sources.emplace(keyOf(variant), std::move(sources));
}

void Payload::addData(const QString& path, const Location& where, const SourceTree& tree)
{
    if (m_data.contains(path))
        return;
    remote::File file = require(fromFolder(path), where, tree);
    if (file.size() <= mostBytesSent) {
        const DataLayout layout = readLayout(file);
        file.path = "data";
        file.order = 0;
        m_data.emplace(path, DataFile{remote::FileBundle({file}), layout});
    }
    m_bytes += file.size();
}

void Payload::addWithHeaders(const Variant& variant, const SourceTree& tree)
{
    if (findSources(variant) != nullptr)
        return;
    QStringList named;
    std::vector<remote::File> files;
    for (const QString& path : variant.files) {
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
    QStringList absolute;
    for (size_t next = 0; next < files.size(); ++next) {
        const QString beside = QFileInfo(files[next].path).path();
        for (const auto& [name, quoted] : includesOf(files[next])) {
            if (QDir::isAbsolutePath(name))
                absolute << name;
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
    for (remote::File& file : files)
        file.order = 0; // a compiler does not ask
    Sources sources = pack(std::move(files));
    sources.absoluteIncludes = absolute;
    std::tie(sources.files, sources.includeDirs, sources.hostIncludeDirs) = std::tie(named, local, onHost);
    add(variant, std::move(sources));
}

void Payload::addWithFolders(const Variant& variant, const Location& where, const SourceTree& tree)
{
    if (variant.files.isEmpty() || findSources(variant) != nullptr)
        return;
    QStringList paths;
    for (const QString& written : variant.files) {
        // A file that is named outright is sent whatever the ignore rules say.
        const Listing listing =
            tree.find(fromFolder(written)) ? Listing{{fromFolder(written)}, {}, {}, {}} : listFiles(fromFolder(written), tree, m_folder);
        if (listing.files.isEmpty())
            throw InputError(
                where, text("cannot find {}, or ignore rules leave out all of it. Paths lead from the project file's folder.", written));
        paths << listing.files;
        m_folders << listing.folders;
        for (const remote::File& rules : listing.ruleFiles)
            m_files[rules.path] = rules;
    }
    paths.removeDuplicates();
    std::vector<remote::File> files;
    qint64 bytes = 0;
    for (const QString& path : paths) {
        bytes += files.emplace_back(require(path, where, tree)).size();
        if (bytes > mostBytesSent)
            throw InputError(where, "files would send more than the limit of 2 GiB. Keep large inputs on the host, and name them in data.");
    }
    // What was compiled here may have had other flags, or another branch's sources. As the oldest, make builds it again.
    for (remote::File& file : files)
        file.order = isCompiled(file) ? -1 : file.order;
    rankByOrder(files);
    m_ordered = true;
    add(variant, pack(std::move(files)));
}

void Payload::addModules(const Variant& variant, const QStringList& paths, PythonModules modules, const SourceTree& tree)
{
    std::vector<remote::File> files;
    for (const QString& path : paths)
        files.emplace_back(require(path, variant.where, tree)).order = 0;
    Sources sources = pack(std::move(files));
    sources.files = {paths.first()};
    sources.modules = std::move(modules);
    add(variant, std::move(sources));
}

void Payload::addLocal(const QString& path, const std::optional<Location>& required, const SourceTree& tree)
{
    if (file(path) == nullptr && (required || tree.find(fromFolder(path))))
        require(fromFolder(path), required.value_or(Location()), tree);
}

const remote::File* Payload::file(const QString& path) const
{
    const auto found = m_files.find(fromFolder(path));
    return found == m_files.end() ? nullptr : &found->second;
}

remote::File Payload::require(const QString& path, const Location& where, const SourceTree& tree)
{
    auto file = tree.find(path);
    if (!file)
        throw InputError(where, text("cannot find {}. Paths lead from the project file's folder.", path));
    if (isProjectFile(path, file->content) || path == m_projectFile)
        file->content = withoutTargets(file->content);
    return m_files[path] = *file;
}

QString Payload::fromFolder(const QString& path) const
{
    const QString absolute = path.startsWith("~/") ? QDir::home().filePath(path.sliced(2)) : m_folder.absoluteFilePath(path);
    const QString relative = m_folder.relativeFilePath(QDir::cleanPath(absolute));
    return relative.isEmpty() ? "." : QDir::cleanPath(relative);
}

const Sources* Payload::findSources(const Variant& variant) const
{
    const auto found = m_sources.find(keyOf(variant));
    return found == m_sources.end() ? nullptr : &found->second;
}

std::vector<const remote::FileBundle*> Payload::bundles() const
{
    std::vector<const remote::FileBundle*> all;
    all.reserve(m_sources.size() + m_data.size());
    for (const auto& [key, sources] : m_sources)
        all.push_back(&sources.bundle);
    for (const auto& [path, data] : m_data)
        all.push_back(&data.bundle);
    return all;
}

QStringList Payload::pathsOf(const Variant& variant) const
{
    QStringList all = findSources(variant) != nullptr ? sources(variant).paths : QStringList();
    for (const QString& path : variant.kind->outline(variant).dataFiles)
        all << fromFolder(path);
    return all;
}

std::vector<StoredFile> Payload::storedFiles() const
{
    std::vector<StoredFile> stored;
    std::multimap<qint64, size_t> bySize;
    for (const auto& [path, file] : m_files) {
        bySize.emplace(file.size(), stored.size());
        stored.push_back({path, fileHash(file), file.content, file.executable, m_ordered ? file.order : 0});
    }
    rankByOrder(stored);
    qint64 total = 0;
    for (const auto& [size, position] : bySize) {
        total += size;
        if (size > smallFileBytes || total > mostBytesEmbedded)
            stored[position].content.reset();
    }
    return stored;
}

QStringList Payload::paths() const
{
    QStringList all = m_folders;
    all.removeAll("."); // reports and baselines are written there
    for (const auto& [path, file] : m_files)
        all << path;
    return all;
}

void keepPrivate(std::vector<StoredFile>& files, const QDir& project)
{
    QStringList paths;
    for (const StoredFile& file : files)
        paths << file.path;
    const QSet<QString> unmanaged = WorkTree(project).unmanaged(paths);
    for (StoredFile& file : files) {
        file.isPrivate = file.isPrivate || unmanaged.contains(file.path);
        if (file.content && isProjectFile(file.path, *file.content)) {
            file.content = withoutTargets(*file.content);
            file.hash = fileHash({file.path, *file.content});
            file.isPrivate = false; // it holds no more than the definition does
        }
    }
}

QString fileHash(const remote::File& file)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    file.read([&](const QByteArray& piece) { hash.addData(piece); });
    return QString::fromLatin1(hash.result().toHex());
}

} // namespace gpuci
