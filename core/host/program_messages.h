#pragma once

// What a host is asked about programs, and what it answers.

#include "core/host/kept_log.h"
#include "core/host/step_exit.h"
#include "core/plan/payload.h"

namespace gpuci {

/// A user's shell lines.
struct Command {
    QString script;
    Parameters env;
    double seconds = 0;
    bool strict = true; ///< It fails if any of its commands does.
};

/// What a program's folder holds before its build.
struct FolderContent {
    const Sources* sources = nullptr;
    Parameters data; ///< A name in the folder, and the path on the host that it leads to.
    Parameters links; ///< The same, but only where the host has the path and the sources do not.
};

struct StepReply {
    QString folder;
    StepExit exit = {};
    QString problem = {}; ///< Why the folder could not be made.
    KeptLog log = {};
    double seconds = 0;
};

/// One process of a program.
struct ProgramRun {
    int caseNumber; ///< Once one of a case's processes has failed, the host leaves out the others.
    Command command;
    QString folder;
    std::vector<int> goodCodes;
    bool errorsApart; ///< So that they cannot land in the middle of a number.
    bool timed;
    // These are removed before it, and sent after it:
    QStringList written;
    QString results;
};

/// Its streams are "output", "errors", "written PATH" and "results PATH".
using OnPiece = std::function<void(const QString& stream, const QByteArray& piece)>;

struct ProgramListener {
    std::function<void(size_t run)> started;
    OnPiece piece;
    std::function<void(const QString& stream)> streamEnded;
    std::function<void(const StepExit&, double wallSeconds, int foreignProcesses)> ended;
};

} // namespace gpuci
