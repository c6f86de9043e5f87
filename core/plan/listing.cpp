#include "core/plan/listing.h"

#include "core/plan/ignore_rules.h"

namespace gpuci {
namespace {

class Walk {
public:
    Walk(const QString& wanted, const SourceTree& tree, const QDir& project)
        : m_tree(tree)
        , m_project(project)
    {
        static const QRegularExpression wildcard(R"([*?\[])");
        const qsizetype firstWild = tree.list(wanted).isEmpty() ? wanted.indexOf(wildcard) : -1;
        const qsizetype slash = firstWild < 0 ? wanted.size() : wanted.lastIndexOf('/', firstWild);
        const QString start = slash < 0 ? "." : wanted.first(slash);
        const QString glob = firstWild < 0 ? "**" : wanted.sliced(slash + 1);
        m_wanted.setPattern(QRegularExpression::anchoredPattern(globExpression(glob) + "(?:/.*)?"));
        m_depth = glob.contains("**") ? std::numeric_limits<qsizetype>::max() : glob.count('/');

        IgnoreRules rules;
        for (const QString& folder : foldersAbove(start))
            addRules(rules, folder);
        visit(start, {}, rules);
    }

    Listing found;

private:
    QString absolute(const QString& path) const { return QDir::cleanPath(m_project.absoluteFilePath(path)); }

    /// From the top of the repository or, outside one, from the project's folder.
    QStringList foldersAbove(const QString& start) const
    {
        QStringList above;
        for (QString folder = absolute(start); !QFileInfo::exists(folder + "/.git");) {
            if (folder == "/") {
                above.removeIf([](const QString& path) { return path.startsWith(".."); });
                break;
            }
            folder = QFileInfo(folder).path();
            above.prepend(QDir::cleanPath("./" + m_project.relativeFilePath(folder)));
        }
        return above;
    }

    void addRules(IgnoreRules& rules, const QString& folder)
    {
        for (const char* name : {"/.gitignore", "/.gpuciignore"}) {
            if (const auto file = m_tree.find(QDir::cleanPath(folder + name))) {
                rules.add(absolute(folder), file->content);
                found.ruleFiles.push_back(*file);
            }
        }
    }

    /// `within` is the same folder, as the glob sees it.
    void visit(const QString& folder, const QString& within, IgnoreRules rules)
    {
        found.folders << folder;
        addRules(rules, folder);
        for (const QString& entry : m_tree.list(folder)) {
            const bool isFolder = entry.endsWith('/');
            const QString name = entry.chopped(isFolder ? 1 : 0);
            const QString path = QDir::cleanPath(folder + '/' + name);
            if (name == ".git" || name == ".gpuci")
                continue;
            if (rules.ignores(absolute(path), isFolder)) {
                found.ignored << path;
                continue;
            }
            const bool wanted = QString(within + name).contains(m_wanted);
            if (isFolder && (wanted || within.count('/') < m_depth))
                visit(path, within + entry, rules);
            else if (!isFolder && wanted)
                found.files << path;
        }
    }

    const SourceTree& m_tree;
    const QDir& m_project;
    QRegularExpression m_wanted;
    qsizetype m_depth = 0;
};

} // namespace

Listing listFiles(const QString& folderOrGlob, const SourceTree& tree, const QDir& project)
{
    return Walk(folderOrGlob, tree, project).found;
}

} // namespace gpuci
