#pragma once

#include "core/programs/settings/program_spec.h"

// The files that a program's commands run, as far as their words tell.

namespace gpuci {

struct RunFile {
    QString path; ///< As written, but leading from the folder that the commands start in.
    bool script = false; ///< An interpreter runs it.
};

std::vector<RunFile> filesRunBy(const QString& commands);

/// Where a path in a program's commands lies on the host, or "" if it lies in the program's own folder.
QString hostPathOf(const QString& path, const BuildSpec& build);

} // namespace gpuci
