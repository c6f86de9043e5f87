#pragma once

#include "core/project/project.h"

#include <stop_token>

namespace gpuci {

/// What the user asked to run, as the command line says it.
struct Selection {
    QString config; ///< Empty for the nearest project file, if there is one.
    QStringList subjects; ///< Files, globs and benchmark names; none means all benchmarks.
    QStringList targets;
    QString kernel;
    QStringList arguments;
    QString grid;
    QString block;
    QString shared;
    QString reference; ///< A KernelBench problem, for the chosen files.
    QStringList scriptArguments;
    QStringList params;
    QStringList variants;
    std::optional<int> leastRuns; ///< These two raise the project's own, which bind kernels only.
    std::optional<int> leastWarmup;
};

/// The project file that applies, or an empty project in the working folder.
Project openProject(const QString& config);

struct Subjects {
    QStringList names;
    QStringList files; ///< From the project's folder.
};

/// Sorts words into benchmarks and files. Throws InputError for one that is neither.
Subjects resolve(const QStringList& words, const Project& project);

/// The named benchmarks, or `all`, and the files as benchmarks, with flags such as --arg applied.
Project withChoices(Project project, const Subjects& subjects, bool all, const Selection& selection);

/// The project with bare files added as benchmarks, and with only what was asked for left in it.
/// Throws InputError if that is nothing. It runs their matrix scripts, so it is only for a run.
Project select(Project project, const Selection& selection, const std::stop_token& stop = {});

/// Applies --param, --variant, --min-runs and --min-warmup. Benchmarks that have no such parameter or variant go.
void narrow(Project& project, const Selection& selection);
/// The same for a baseline, which may still run a case whose parameter only the candidate has.
void narrowBaseline(Project& project, Selection selection);

/// The project's machines and the user's own; without any, the built-in `local`.
std::vector<Target> knownTargets(Project& project);
/// With no words, the project's targets if it has any, and otherwise all.
std::vector<Target> selectTargets(Project& project, const QStringList& words);

} // namespace gpuci
