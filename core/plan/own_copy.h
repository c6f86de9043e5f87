#pragma once

#include "core/plan/source_tree.h"
#include "core/plan/work_tree.h"
#include "core/project/program.h"
#include "core/project/project.h"

namespace gpuci {

/// Makes the headers that -I flags find in the work tree travel with their kernels, as those of `include_dirs` do.
void sendWorkTreeHeaders(Project& project);

/// What a variant takes from the host, so that both sides of a comparison have the same.
struct Borrowed {
    QStringList code; ///< A change to it could not be seen.
    QStringList others;
};

/// An absolute path into the work tree would give a baseline the candidate's files. This leads such paths to each side's own copy.
class OwnCopies {
public:
    /// Only what `baseline` holds has a copy of its own.
    OwnCopies(const QDir& project, const SourceTree& baseline, const std::vector<Target>& targets);

    /// Also gives what it had to leave as it is.
    Borrowed redirect(Variant& variant, QStringList& projectFlags) const;

private:
    /// A path into the work tree, within some text.
    struct Mention {
        qsizetype start;
        qsizetype end; ///< Of the part that `root` stands for.
        QString root; ///< From the project's folder, like `path`.
        QString path;
    };

    std::vector<Mention> mentionsIn(const QString& words) const;
    bool held(const QString& path) const;
    Borrowed redirectKernel(Variant& variant, QStringList& projectFlags) const;
    Borrowed redirectProgram(ProgramSpec& program) const;
    void rewrite(ProgramSpec& program, const std::function<bool(const Mention&)>& wanted) const;

    QDir m_project;
    WorkTree m_workTree;
    const SourceTree& m_baseline;
    std::vector<remote::Variable> m_variables; ///< Those that all targets have.
    QString m_exports; ///< The lines of their `setup` that export a path into the work tree.
    Borrowed m_byTargets; ///< What else their `env` and `setup` lead to.
};

} // namespace gpuci
