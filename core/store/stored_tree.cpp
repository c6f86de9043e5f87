#include "core/store/stored_tree.h"

#include "core/plan/payload.h"
#include "core/store/history.h"

namespace gpuci {

StoredTree::StoredTree(const Snapshot& snapshot, const QDir& folder)
    : m_commit(snapshot.commit.hash)
    , m_folder(folder)
    , m_history(std::make_unique<History>())
{
    for (const StoredFile& file : snapshot.files)
        m_files[file.path] = file;
    m_paths = m_files.keys();
    m_paths.sort();
}

StoredTree::~StoredTree() = default;

std::optional<remote::File> StoredTree::find(const QString& path) const
{
    const auto stored = m_files.constFind(path);
    if (stored == m_files.constEnd())
        return std::nullopt;
    auto file = stored->content ? remote::File{path, *stored->content} : findElsewhere(*stored);
    if (!file)
        throw InputError(text("{} was too {} to keep in it, and has changed since", path, stored->isPrivate ? "private" : "large"));
    file->executable = stored->executable;
    file->order = stored->order;
    return file;
}

std::optional<remote::File> StoredTree::findElsewhere(const StoredFile& stored) const
{
    const auto fromDisk = [&] { return DiskTree(m_folder).find(stored.path); };
    const auto fromHistory = [&] {
        const auto content = m_history->content(stored.hash);
        return content ? std::optional(remote::File{stored.path, *content}) : std::nullopt;
    };
    const auto fromGit = [&] {
        if (!m_git && !m_commit.isEmpty())
            m_git = std::make_unique<GitTree>(m_folder, m_commit);
        return m_git ? m_git->find(stored.path) : std::nullopt;
    };
    for (const auto& source : std::initializer_list<std::function<std::optional<remote::File>()>>{fromDisk, fromHistory, fromGit})
        if (auto file = source(); file && fileHash(*file) == stored.hash)
            return file;
    return std::nullopt;
}

} // namespace gpuci
