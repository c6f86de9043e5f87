#pragma once

#include <QDir>
#include <QHash>
#include <QSet>
#include <optional>

namespace gpuci {

/// The repository that a project lies in or, without one, the project's folder. Paths lead from that folder.
class WorkTree {
public:
    explicit WorkTree(const QDir& project);

    /// Absolute, both as the project's folder spells it and without symbolic links.
    QStringList tops() const;
    /// The way from the project's folder to an absolute path, if that lies in the work tree.
    std::optional<QString> locate(const QString& absolute) const;

    /// Those that git does not manage, because it ignores them or they lie outside the repository.
    QSet<QString> unmanaged(const QStringList& paths) const;
    bool isUnmanaged(const QString& path) const { return !unmanaged({path}).isEmpty(); }

private:
    QDir m_project;
    QString m_repository; ///< Canonical; empty without one.
    mutable QHash<QString, bool> m_unmanaged;
};

} // namespace gpuci
