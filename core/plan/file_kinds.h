#pragma once

#include "remote/file_bundle.h"

// What a file is, going by its name and its first bytes.

namespace gpuci {

/// Code that an interpreter or a build tool runs.
bool isScript(const remote::File& file);
/// An executable, a library or an object file.
bool isCompiled(const remote::File& file);
/// One of those, or a source file that is not a header.
bool isCode(const remote::File& file);
bool isHeader(const QString& path);
/// One that a build tool finds by its name, such as a makefile.
bool isBuildFile(const QString& path);

} // namespace gpuci
