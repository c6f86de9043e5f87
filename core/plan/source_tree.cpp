#include "core/plan/source_tree.h"

#include "core/project/input_error.h"

namespace gpuci {

DiskTree::DiskTree(const QDir& folder)
    : m_folder(folder)
{
}

std::optional<remote::File> DiskTree::find(const QString& path) const
{
    const QFileInfo file(m_folder, path);
    if (!file.isFile())
        return std::nullopt;
    if (file.size() > smallFileBytes)
        return remote::File{.path = path, .content = {}, .diskPath = file.absoluteFilePath(), .executable = file.isExecutable()};
    return remote::File{path, readInputFile(file.filePath(), 2), {}, file.isExecutable()};
}

QStringList DiskTree::list(const QString& folder) const
{
    const QDir listed(m_folder.filePath(folder));
    const auto leadsBack = [&](const QFileInfo& link) {
        for (QString above = listed.absolutePath(); above != "/"; above = QFileInfo(above).path())
            if ((QFileInfo(above).canonicalFilePath() + '/').startsWith(link.canonicalFilePath() + '/'))
                return true;
        return false;
    };
    QStringList names;
    for (const QFileInfo& entry : listed.entryInfoList(QDir::Files | QDir::Dirs | QDir::Hidden | QDir::NoDotAndDotDot, QDir::Name))
        if (!entry.isDir() || !entry.isSymLink() || !leadsBack(entry))
            names << entry.fileName() + (entry.isDir() ? "/" : "");
    return names;
}

QStringList namesIn(const QString& folder, const QStringList& paths)
{
    const QString start = folder == "." ? "" : folder + '/';
    QStringList names;
    for (const QString& path : paths)
        if (path.startsWith(start))
            names << path.sliced(start.size()).section('/', 0, 0, QString::SectionIncludeTrailingSep);
    names.removeDuplicates();
    names.removeAll("../");
    return names;
}

} // namespace gpuci
