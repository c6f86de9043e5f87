#include "core/plan/work_tree.h"

#include "core/plan/ignore_rules.h"
#include "core/text/input_error.h"
#include "remote/tool.h"

#include <map>

namespace gpuci {
namespace {

bool isBeneath(const QString& path, const QString& folder)
{
    return (path + '/').startsWith(folder + '/');
}

/// The nearest one from this folder upwards, or "".
QString repositoryOf(QString folder)
{
    for (; folder.size() > 1; folder = QFileInfo(folder).path())
        if (QFileInfo::exists(folder + "/.git"))
            return folder;
    return {};
}

QStringList ignoredByRules(const QString& top, QStringList paths)
{
    IgnoreRules rules;
    QSet<QString> read;
    paths.removeIf([&](const QString& path) {
        for (qsizetype slash = top.size(); slash >= 0 && isBeneath(path, top);) {
            const QString folder = path.left(slash);
            if (!read.contains(folder) && QFileInfo(folder + "/.gitignore").isFile())
                rules.add(folder, readInputFile(folder + "/.gitignore", 4));
            read << folder;
            slash = path.indexOf('/', slash + 1);
            if (rules.ignores(path.left(slash), slash >= 0))
                return false;
        }
        return true;
    });
    return paths;
}

/// Git also knows the user's own rules, and which files are tracked in spite of a rule.
QStringList ignoredByGit(const QString& top, const QStringList& paths)
{
    const remote::ToolOutput answer = remote::runTool("git", {"-C", top, "check-ignore", "-z", "--stdin"}, paths.join(QChar(0)).toUtf8());
    if (!answer.succeeded && !answer.errors.isEmpty())
        return ignoredByRules(top, paths);
    return QString::fromUtf8(answer.output).split(QChar(0), Qt::SkipEmptyParts);
}

} // namespace

WorkTree::WorkTree(const QDir& project)
    : m_project(project)
    , m_repository(repositoryOf(project.canonicalPath()))
{
}

QStringList WorkTree::tops() const
{
    const QString canonical = m_repository.isEmpty() ? m_project.canonicalPath() : m_repository;
    QStringList all{canonical};
    // A shell's $PWD keeps the links through which the user came, and that is how people write paths.
    for (QString folder : {m_project.absolutePath(), qEnvironmentVariable("PWD")})
        for (; folder.size() > 1; folder = QFileInfo(folder).path())
            if (!all.contains(folder) && QFileInfo(folder).canonicalFilePath() == canonical)
                all << folder;
    return all;
}

std::optional<QString> WorkTree::locate(const QString& absolute) const
{
    const QString clean = QDir::cleanPath(absolute);
    const QStringList spellings = tops();
    const auto top = std::ranges::find_if(spellings, [&](const QString& each) { return isBeneath(clean, each); });
    const QString path = top != spellings.end() ? spellings.first() + clean.sliced(top->size()) : QFileInfo(clean).canonicalFilePath();
    if (!QDir::isAbsolutePath(clean) || !isBeneath(path, spellings.first()))
        return std::nullopt;
    return QDir::cleanPath("./" + QDir(m_project.canonicalPath()).relativeFilePath(path));
}

QSet<QString> WorkTree::unmanaged(const QStringList& paths) const
{
    QHash<QString, QString> repositories; // by folder
    std::map<QString, QMultiHash<QString, QString>> toAsk; // by repository, then by the file that a path leads to
    for (const QString& path : paths) {
        if (m_unmanaged.contains(path))
            continue;
        const QFileInfo info(QDir(m_project.canonicalPath()), path);
        const QString file = info.exists() ? info.canonicalFilePath() : QDir::cleanPath(info.absoluteFilePath());
        m_unmanaged[path] = !isBeneath(file, m_repository);
        if (m_unmanaged[path] || file == m_repository)
            continue;
        const QString folder = QFileInfo(file).path();
        if (!repositories.contains(folder))
            repositories[folder] = repositoryOf(folder);
        toAsk[repositories[folder]].insert(file, path);
    }
    for (const auto& [repository, files] : toAsk)
        for (const QString& file :
            repository.isEmpty() ? ignoredByRules(tops().first(), files.keys()) : ignoredByGit(repository, files.keys()))
            for (const QString& path : files.values(file))
                m_unmanaged[path] = true;

    QSet<QString> found;
    for (const QString& path : paths)
        if (m_unmanaged[path])
            found << path;
    return found;
}

} // namespace gpuci
