#include "core/plan/payload.h"

#include "core/plan/file_kinds.h"
#include "core/plan/listing.h"
#include "core/plan/work_tree.h"
#include "core/project/program.h"

#include <QCryptographicHash>
#include <QRegularExpression>

namespace gpuci {
namespace {

constexpr qint64 mostBytesSent = 2LL << 30;
constexpr qint64 mostBytesEmbedded = 32LL << 20;

QString keyOf(const Variant& variant)
{
    if (variant.program)
        return QChar(0) + variant.program->build.files.join(QChar(0));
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

/// Deep enough that files above the project's folder stay inside the parcel.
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
    return {remote::Parcel(std::move(files)), root, {}, {}, {}, paths, {}};
}

} // namespace

Payload::Payload(const Project& project, const SourceTree& tree)
    : m_folder(project.folder)
    , m_projectFile(project.document.where.file.section('/', -1))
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
    const ProgramSpec* program = variant.program.get();
    if ((program == nullptr || !program->build.files.isEmpty()) && !m_sources.contains(keyOf(variant))) {
        Sources sources = program != nullptr ? collectProgram(program->build, tree) : collect(variant, tree);
        for (const remote::File& file : m_sources.emplace(keyOf(variant), std::move(sources)).first->second.parcel.files())
            bytes += file.size();
    }
    if (program != nullptr && !program->check.golden.isEmpty())
        addGoldenFiles(variant, tree);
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
        file.order = 0;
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
    return sources;
}

Sources Payload::collectProgram(const BuildSpec& build, const SourceTree& tree)
{
    QStringList paths;
    for (const QString& written : build.files) {
        // A file that is named outright is sent whatever the ignore rules say.
        const Listing listing =
            tree.find(fromFolder(written)) ? Listing{{fromFolder(written)}, {}, {}, {}} : listFiles(fromFolder(written), tree, m_folder);
        if (listing.files.isEmpty())
            throw InputError(build.where,
                text("cannot find {}, or ignore rules leave out all of it. Paths lead from the project file's folder.", written));
        paths << listing.files;
        m_folders << listing.folders;
        for (const remote::File& rules : listing.ruleFiles)
            m_files[rules.path] = rules;
    }
    paths.removeDuplicates();
    std::vector<remote::File> files;
    qint64 bytes = 0;
    for (const QString& path : paths) {
        bytes += files.emplace_back(require(path, build.where, tree)).size();
        if (bytes > mostBytesSent)
            throw InputError(
                build.where, "files would send more than the limit of 2 GiB. Keep large inputs on the host, and name them in data.");
    }
    // What was compiled here may have had other flags, or another branch's sources. As the oldest, make builds it again.
    for (remote::File& file : files)
        file.order = isCompiled(file) ? -1 : file.order;
    rankByOrder(files);
    m_ordered = true;
    return pack(std::move(files));
}

void Payload::addGoldenFiles(const Variant& variant, const SourceTree& tree)
{
    const ProgramCheck& check = variant.program->check;
    if (!check.golden.contains('$')) {
        require(fromFolder(check.golden), check.where, tree);
        return;
    }
    // One that is missing fails only its own case, which some device, or a baseline, may never run.
    Matrix anyDevice = variant.matrix;
    std::erase_if(anyDevice.conditions, [](const Expression& condition) { return condition.names().contains("CC"); });
    for (const Parameters& combination : anyDevice.expand({})) {
        const QString path = fromFolder(fillIn(check.golden, combination));
        if (const auto file = m_files.contains(path) ? std::nullopt : tree.find(path))
            m_files[path] = *file;
    }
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

QStringList Payload::pathsOf(const Variant& variant) const
{
    QStringList all = m_sources.contains(keyOf(variant)) ? sources(variant).paths : QStringList();
    for (const auto* specs : {&variant.args, &variant.symbols})
        for (const ArgSpec& spec : *specs)
            if (spec.fill && spec.fill->kind == FillSpec::Kind::File)
                all << fromFolder(spec.fill->file);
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
