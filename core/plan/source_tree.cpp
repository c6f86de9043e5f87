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
        return remote::File{.path = path, .content = {}, .diskPath = file.absoluteFilePath()};
    return remote::File{path, readInputFile(file.filePath(), 2)};
}

} // namespace gpuci
