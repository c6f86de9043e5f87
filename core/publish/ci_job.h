#pragma once

#include "core/report/findings.h"

#include <QUrl>
#include <stdexcept>

namespace gpuci {

/// A destination did not get the result. The message names the fix, and never a secret.
class PublishError : public std::runtime_error {
public:
    explicit PublishError(const QString& message)
        : std::runtime_error(message.toStdString())
    {
    }
};

/// What GitHub Actions or GitLab CI say of the job that this runs in. Elsewhere it is all empty.
struct CiJob {
    bool isCi = false;
    QString repository;
    QString branch;
    QString commit; ///< For a pull request its head, where the checkout is a temporary merge.
    QString author;
    QUrl link;
    std::optional<int> pullRequest;
    bool readOnly = false; ///< From a fork or Dependabot, which get no secrets.
};

CiJob currentCiJob();

/// The Markdown report, with a line that leads to the job.
QByteArray reportFor(const report::Findings& findings, const CiJob& job);

} // namespace gpuci
