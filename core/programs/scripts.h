#pragma once

// The sh that builds and runs a program. Its functions are those of kernels/harness/scripts/programs.sh.

#include "core/engine/trial.h"
#include "core/project/program.h"

namespace gpuci {

/// A task's lines, and the files that they need.
struct Task {
    QString script;
    std::vector<remote::File> files;

    /// Adds a step with its errors in its output. It ends by telling "exit" and its status.
    void addStep(const QString& commands, const QString& folder, double seconds);
    /// Adds one process of a case, which starts by telling "starting" and `number`.
    void addRun(const Trial& trial, const QString& folder, size_t number);

private:
    QString addFile(const QString& commands);
};

inline const ProgramSpec& programOf(const Trial& trial)
{
    return *trial.planned.variant->program;
}

/// The case's matrix values.
Parameters valuesOf(const Trial& trial);

/// A build or a run, with these matrix values. It fails if any of its commands does.
QString commandsOf(const Step& step, const Parameters& values);
/// With only the matrix values that it names, so that cases can share it. It goes on after a command that fails.
QString cleanupCommands(const Trial& trial);

/// Lines that make the host's data appear in the folder.
QString dataLinks(const BuildSpec& build, const QString& folder);

/// Whether the process ended as its check wants, going by the "exit" that it told.
bool endedWell(const ProgramSpec& program, const QString& status);

/// For any other "exit". `what` names the step, and `key` its time limit.
std::pair<Status, QString> failureOf(const QString& status, const QString& what, double seconds, const QString& key);

} // namespace gpuci
