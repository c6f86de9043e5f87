#pragma once

#include <QDir>

namespace gpuci::views {

/// A message about one line of a file.
struct Diagnostic {
    QString file; ///< Its canonical path.
    int line = 0;
    QString message;
    bool warning = false;

    bool operator==(const Diagnostic&) const = default;
};

/// Those among our own messages and a compiler's that name a line of a file that exists. Paths lead from the
/// working folder, or else from `folder`.
std::vector<Diagnostic> diagnosticsIn(const QString& output, const QDir& folder);

} // namespace gpuci::views
