#pragma once

#include "core/project/benchmark.h"
#include "core/project/target.h"

namespace gpuci {

/// A gpuci.yml. Reading one runs nothing that it contains.
struct Project {
    QDir folder;
    Node document;
    QStringList warnings;

    std::vector<Target> targets;
    std::vector<Benchmark> benchmarks;
    std::optional<double> threshold;
    double timeout = 120;
    int leastWarmup = 3;
    int leastRuns = 0;
    QStringList nvccFlags{"-O3"};
    bool allowsSkipped = false; ///< A benchmark that can run nowhere fails nothing.

    static Project read(Node document, const QDir& folder);
    /// For a baseline's, which nobody can mend: a misspelt key is left out, as it was when that version ran.
    static Project readOld(Node document, const QDir& folder);
    static Project load(const QString& path);
    /// The nearest gpuci.yml or gpuci.yaml, from `folder` upwards, or "".
    static QString find(QDir folder);

    /// What it takes to build and run the benchmarks again, as YAML. The targets stay out, since
    /// their variables may be secrets.
    QString definition() const;
};

/// Whether a file of this name is taken for a project file.
bool isProjectFileName(const QString& path);
/// Also one under another name, as for --config.
bool isProjectFile(const QString& path, const QByteArray& content);
/// A project file's content with only what Project::definition() keeps, if its targets could hold a secret.
QByteArray withoutTargets(const QByteArray& content);

} // namespace gpuci
