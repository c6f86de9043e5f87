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
}

std::optional<remote::File> GitTree::find(const QString& path) const
{
    const QString inRepository = m_top.relativeFilePath(QDir::cleanPath(m_folder.filePath(path)));
    if (const auto content = read(inRepository, 0))
        return remote::File{path, *content};
    const bool unmanaged = QFileInfo::exists(m_folder.filePath(path))
        && (inRepository.startsWith("../") || git(m_top, {"check-ignore", "--", inRepository}).succeeded);
    return unmanaged ? DiskTree(m_folder).find(path) : std::nullopt;
}

std::optional<QByteArray> GitTree::read(const QString& inRepository, int linksFollowed) const
{
    // The path may lead through a symbolic link or a submodule.
    for (int depth = 0; depth <= inRepository.count('/') && linksFollowed < 16; ++depth) {
        const QString start = inRepository.section('/', 0, depth);
        const QString rest = inRepository.section('/', depth + 1);
        const Entry entry = m_entries.value(start);
        if (entry.mode == "120000")
            return read(
                QDir::cleanPath(start + "/../" + answer(m_top, {"cat-file", "blob", entry.object}) + '/' + rest), linksFollowed + 1);
        if (entry.mode == "160000" || (entry.mode.startsWith("100") && rest.isEmpty())) {
            const remote::ToolOutput blob = rest.isEmpty()
                ? git(m_top, {"cat-file", "--filters", m_commit + ':' + start})
                : git(QDir(m_top.filePath(start)), {"cat-file", "blob", entry.object + ':' + rest});
            return blob.succeeded ? std::optional(blob.output) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace gpuci
