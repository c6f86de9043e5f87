#pragma once

#include "core/store/git.h"

namespace gpuci {

class History;

/// The files that a result holds. One that it only names must still be on the disk, in its commit, or in the history.
class StoredTree : public SourceTree {
public:
    StoredTree(const Snapshot& snapshot, const QDir& folder);
    ~StoredTree() override;

    /// Throws InputError for a file that it names, and that is nowhere to be had.
    std::optional<remote::File> find(const QString& path) const override;
    QStringList list(const QString& folder) const override { return namesIn(folder, m_paths); }

private:
    std::optional<remote::File> findElsewhere(const StoredFile& stored) const;

    QString m_commit;
    QDir m_folder;
    QHash<QString, StoredFile> m_files;
    QStringList m_paths;
    mutable std::unique_ptr<GitTree> m_git;
    std::unique_ptr<History> m_history;
};

} // namespace gpuci
