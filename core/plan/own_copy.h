#pragma once

#include "core/plan/source_tree.h"
#include "core/plan/work_tree.h"
#include "core/project/target.h"

namespace gpuci {

/// What a variant takes from the host, so that both sides of a comparison have the same.
struct Borrowed {
    QStringList code; ///< A change to it could not be seen.
    QStringList others;
};

/// An absolute path into the work tree would give a baseline the candidate's files. This finds such paths for BenchmarkKind::redirect().
class OwnCopies {
public:
    OwnCopies(const QDir& project, const SourceTree& baseline, const std::vector<Target>& targets);

    /// A path into the work tree, within some text.
    struct Mention {
        qsizetype start;
        qsizetype end; ///< Of the part that `root` stands for.
        QString root; ///< From the project's folder, like `path`.
        QString path;
    };

    std::vector<Mention> mentionsIn(const QString& words) const;
    /// Only what the baseline holds can have a copy of its own.
    bool held(const QString& path) const;

    QDir folder; ///< The project's.
    WorkTree workTree;
    std::vector<remote::Variable> variables; ///< Those that all targets have.
    QString exports; ///< The lines of their `setup` that export a path into the work tree.
    Borrowed byTargets; ///< What else their `env` and `setup` lead to.

private:
    const SourceTree& m_baseline;
};

} // namespace gpuci
