#include "core/store/git.h"

#include "core/project/input_error.h"
#include "remote/tool.h"

namespace gpuci {
namespace {

remote::ToolOutput git(const QDir& folder, const QStringList& arguments)
{
    return remote::runTool("git", QStringList{"--no-optional-locks", "-C", folder.absolutePath()} + arguments);
}

QString answer(const QDir& folder, const QStringList& arguments)
{
    const remote::ToolOutput output = git(folder, arguments);
    return output.succeeded ? QString::fromUtf8(output.output).trimmed() : QString();
}

} // namespace

Commit currentCommit(const QDir& folder)
{
    const QStringList last = answer(folder, {"log", "-1", "--no-show-signature", "--format=%H%n%an%n%s"}).split('\n');
    if (last.first().isEmpty())
        return {};
    return {last.first(), answer(folder, {"branch", "--show-current"}), last.value(2), last.value(1),
        !answer(folder, {"status", "--porcelain", "--untracked-files=no", "."}).isEmpty()};
}

GitTree::GitTree(const QDir& folder, const QString& ref)
    : m_folder(folder.canonicalPath())
{
    const remote::ToolOutput top = git(folder, {"rev-parse", "--show-toplevel"});
    if (!top.succeeded)
        throw InputError(text("cannot read {} from git: {}", ref, top.errors));
    m_top = QDir(QString::fromUtf8(top.output).trimmed());
    m_commit = answer(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"});
    if (m_commit.isEmpty()) {
        const bool shallow = answer(folder, {"rev-parse", "--is-shallow-repository"}) == "true";
        throw InputError(text("{} has no commit {}. {}", m_top.path(), ref,
            shallow ? "It is a shallow clone: run git fetch --unshallow, and fetch that branch; in GitHub Actions, give actions/checkout "
                      "fetch-depth: 0."
                    : "Check its spelling, or run git fetch."));
    }
    for (const QByteArray& line : git(m_top, {"ls-tree", "-r", "-z", m_commit}).output.split('\0')) {
        const QString entry = QString::fromUtf8(line);
        m_entries[entry.section('\t', 1)] = {entry.section(' ', 0, 0), entry.section('\t', 0, 0).section(' ', 2)};
    }
    m_entries.remove({});
    m_paths = m_entries.keys();
    m_paths.sort();
}

std::optional<remote::File> GitTree::find(const QString& path) const
{
    const auto [place, inSubmodule] = resolve(fromTop(path));
    const Entry entry = m_entries.value(place);
    if (inSubmodule.isEmpty() && entry.mode.startsWith("100")) {
        if (const remote::ToolOutput blob = git(m_top, {"cat-file", "--filters", m_commit + ':' + place}); blob.succeeded)
            return remote::File{path, blob.output, {}, entry.mode == "100755"};
    } else if (!inSubmodule.isEmpty()) {
        const QDir submodule(m_top.filePath(place));
        if (const remote::ToolOutput blob = git(submodule, {"cat-file", "blob", entry.object + ':' + inSubmodule}); blob.succeeded)
            return remote::File{
                path, blob.output, {}, answer(submodule, {"ls-tree", entry.object, "--", inSubmodule}).startsWith("100755")};
    }
    return isUnmanaged(path) ? DiskTree(m_folder).find(path) : std::nullopt;
}

QStringList GitTree::list(const QString& folder) const
{
    const Place place = resolve(fromTop(folder));
    QStringList names;
    for (const QString& name : namesAt(place)) {
        const QString path = QDir::cleanPath(place.path + '/' + name);
        if (!place.inSubmodule.isEmpty() || name.endsWith('/') || m_entries.value(path).mode.startsWith("100")) {
            names << name;
            continue;
        }
        // A link or a submodule. As on the disk, one that leads nowhere, or back up, is left out.
        const Place target = resolve(path);
        if (!namesAt(target).isEmpty()) {
            if (target.path != "." && !(place.path + '/').startsWith(target.path + '/'))
                names << name + '/';
        } else if (find(QDir::cleanPath(folder + '/' + name))) {
            names << name;
        }
    }
    return names.isEmpty() && isUnmanaged(folder) ? DiskTree(m_folder).list(folder) : names;
}

QString GitTree::fromTop(const QString& path) const
{
    return QDir::cleanPath("./" + m_top.relativeFilePath(QDir::cleanPath(m_folder.filePath(path))));
}

GitTree::Place GitTree::resolve(const QString& inRepository, int linksFollowed) const
{
    for (int depth = 0; depth <= inRepository.count('/') && linksFollowed < 16; ++depth) {
        const QString start = inRepository.section('/', 0, depth);
        const QString rest = inRepository.section('/', depth + 1);
        const Entry entry = m_entries.value(start);
        if (entry.mode == "120000")
            return resolve(
                QDir::cleanPath(start + "/../" + answer(m_top, {"cat-file", "blob", entry.object}) + '/' + rest), linksFollowed + 1);
        if (entry.mode == "160000")
            return {start, rest.isEmpty() ? "." : rest};
    }
    return {inRepository};
}

QStringList GitTree::namesAt(const Place& place) const
{
    if (place.inSubmodule.isEmpty())
        return namesIn(place.path, m_paths);
    const QByteArray paths =
        git(QDir(m_top.filePath(place.path)), {"ls-tree", "-r", "-z", "--name-only", m_entries.value(place.path).object}).output;
    return namesIn(place.inSubmodule, QString::fromUtf8(paths).split(QChar(0), Qt::SkipEmptyParts));
}

bool GitTree::isUnmanaged(const QString& path) const
{
    return QFileInfo::exists(m_folder.filePath(path))
        && ((fromTop(path) + '/').startsWith("../") || git(m_top, {"check-ignore", "--", fromTop(path)}).succeeded);
}

} // namespace gpuci
