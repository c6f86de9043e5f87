#pragma once

#include "core/plan/payload.h"

namespace gpuci {

/// Which of a program's steps may read a matrix value, going by the words in its commands and files.
class MatrixUse {
public:
    MatrixUse(const Variant& variant, const Payload& payload);

    bool isRead(const QString& name) const { return m_opaque || m_ofBuild.contains(name) || m_ofRun.contains(name); }
    /// False only with a sign that the value is for the run alone. A build too many costs time; one too few, the truth.
    bool reachesBuild(const QString& name) const;

private:
    QSet<QString> m_ofBuild;
    QSet<QString> m_ofRun;
    bool m_opaque = false; ///< The build runs a script that is not among the files.
};

} // namespace gpuci
