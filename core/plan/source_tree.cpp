#include "core/plan/source_tree.h"

#include "core/text/input_error.h"

#include <QDateTime>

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
    const bool large = file.size() > smallFileBytes;
    return remote::File{path, large ? QByteArray() : readInputFile(file.filePath(), 2), large ? file.absoluteFilePath() : QString(),
        file.isExecutable(), file.lastModified().toMSecsSinceEpoch()};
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
    for (auto path = std::ranges::lower_bound(paths, start); path != paths.end() && path->startsWith(start); ++path)
        names << path->sliced(start.size()).section('/', 0, 0, QString::SectionIncludeTrailingSep);
    names.removeDuplicates();
    names.removeAll("../");
    return names;
}

} // namespace gpuci
