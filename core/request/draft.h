#pragma once

#include "core/project/project.h"

#include "remote/ssh/prompter.h"
#include <stop_token>

namespace gpuci {

struct DraftArgument {
    QString name;
    QString type; ///< As the source writes it.
    bool buffer = false;
    QString value; ///< A buffer's size.
    QString fill = {};
    QString role = {};
};

/// A benchmark as far as a kernel's signature suggests it. What is empty is left out.
struct Draft {
    QString name;
    QString source;
    QString kernel;
    QString matrix; ///< Such as "N: [16, 32], T: [float]".
    std::vector<DraftArgument> arguments;
    QString block; ///< One expression for each axis, with commas between them.
    QString grid;
    QString shared;
    QString bytes;
    QString flops;
    QString against; ///< A kernel in the same source that gives the right output.
    bool guessed = false; ///< Its numbers are placeholders.

    /// An entry for `benchmarks`, at the top level.
    QString toYaml() const;
};

/// One for each kernel in the files. The target's compiler reads them; CUDA and HIP need no GPU for that.
std::vector<Draft> draftBenchmarks(const QStringList& files, const Project& project, const Target& target, remote::Prompter& prompter,
    bool acceptNewHostKeys, const std::stop_token& stop);

/// The project file's content, or a template if there is no such file yet.
QByteArray projectOrTemplate(const QString& path);

/// Adds entries to the project file's benchmarks, keeping its comments. Throws InputError and
/// leaves it as it was, if the result would not be valid.
void addBenchmarks(const QString& path, const QString& entries);

} // namespace gpuci
