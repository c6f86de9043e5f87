#pragma once

#include "core/project/project.h"

#include "remote/host.h"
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
    QString kernel; ///< Or Python function. It is empty for a Python file that runs whole.
    QString inputs; ///< The Python function that makes its arguments.
    QString matrix; ///< Such as "N: [16, 32], T: [float]".
    std::vector<DraftArgument> arguments;
    QString block; ///< One expression for each axis, with commas between them.
    QString grid;
    QString shared;
    bool guessed = false; ///< Its numbers are placeholders.

    /// The key that names it.
    QString entryKey() const { return isPythonFile(source) ? "call" : "kernel"; }
    /// An entry for `benchmarks`, at the top level. `hints` adds comments on the keys that are still to be written.
    QString toYaml(bool hints = true) const;
    /// Whether the other's arguments would do for this.
    bool hasSignatureOf(const Draft& other) const;
};

/// One for each kernel in the files. The target's compiler reads them; CUDA and HIP need no GPU for that, and Python no target.
std::vector<Draft> draftBenchmarks(
    const QStringList& files, const Project& project, const Target& target, remote::Prompter& prompter, bool acceptNewHostKeys,
    const std::stop_token& stop, const remote::Notice& progress = [](const QString&) { });

} // namespace gpuci
