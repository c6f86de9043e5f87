#pragma once

#include "core/plan/source_tree.h"
#include "core/result/result.h"

#include <QHash>

namespace gpuci {

/// Empty outside a repository.
Commit currentCommit(const QDir& folder);

/// A project's files as they were in a commit. The work tree is never touched. Files that git
/// does not manage, because they are ignored or lie outside the repository, come from the disk.
class GitTree : public SourceTree {
public:
    /// Throws InputError, with the fix, if the repository lacks that commit.
    GitTree(const QDir& folder, const QString& ref);

    std::optional<remote::File> find(const QString& path) const override;
    QStringList list(const QString& folder) const override;

private:
    struct Entry {
        QString mode;
        QString object;
    };

    /// Where a path leads once its symbolic links are followed: to a path in the repository or in a submodule of it.
    struct Place {
        QString path;
        QString inSubmodule = {}; ///< Set if `path` is a submodule; "." for its top.
    };

    QString fromTop(const QString& path) const;
    Place resolve(const QString& inRepository, int linksFollowed = 0) const;
    QStringList namesAt(const Place& place) const;
    bool isUnmanaged(const QString& path) const;

    QDir m_folder;
    QDir m_top;
    QString m_commit;
    QHash<QString, Entry> m_entries;
    QStringList m_paths;
};

} // namespace gpuci
