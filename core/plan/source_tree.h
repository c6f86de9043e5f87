#pragma once

#include "remote/file_bundle.h"

#include <QDir>
#include <optional>

namespace gpuci {

/// Where a project's files come from: the disk, a baseline, or a git commit.
class SourceTree {
public:
    SourceTree() = default;
    Q_DISABLE_COPY_MOVE(SourceTree)
    virtual ~SourceTree() = default;

    /// `path` is clean and leads from the project's folder; it may start with "../". The file's `order` may be any number, such as a time.
    virtual std::optional<remote::File> find(const QString& path) const = 0;
    /// The names in a folder, which is "." for the project's own. Those of folders end in "/".
    virtual QStringList list(const QString& folder) const = 0;
    /// Whether this version lacks the file or folder, and gives the working copy's in its place.
    virtual bool borrows(const QString& /*path*/) const { return false; }
};

/// SourceTree::list(), for a tree that has these files, which are sorted.
QStringList namesIn(const QString& folder, const QStringList& paths);

/// Smaller files are read at once, so that what is hashed, sent and stored is one version of them.
inline constexpr qint64 smallFileBytes = 1 << 20;

class DiskTree : public SourceTree {
public:
    explicit DiskTree(const QDir& folder);
    std::optional<remote::File> find(const QString& path) const override;
    QStringList list(const QString& folder) const override;

private:
    QDir m_folder;
};

} // namespace gpuci
