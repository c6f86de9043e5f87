#pragma once

#include <QString>

namespace gpuci {

/// As C++ spells it, or unchanged if it is not a mangled name.
QString demangle(const QString& symbol);
QString withoutAnonymous(QString name);

/// A kernel's symbol as a short name to show.
QString kernelName(const QString& symbol);

} // namespace gpuci
