#pragma once

#include "core/publish/ci_job.h"

#include <stop_token>

namespace gpuci {

struct Letter {
    QString subject;
    QString body; ///< Plain text.
    QByteArray report; ///< HTML to attach, or nothing.
};

/// The verdict, where it came from and the worst rows.
Letter letterFor(const report::Findings& findings, const CiJob& job, QByteArray html);

struct Smtp {
    QUrl url;
    QString user;
    QString password;
    QString sender;
    QString certificates; ///< A file of authorities to trust in place of the system's.
};

/// From the variables GPUCI_SMTP_*. Throws PublishError.
Smtp smtpFromEnvironment();

/// Always over TLS, to a server whose certificate is valid. Throws PublishError or Cancelled.
void sendMail(const Smtp& server, const QStringList& recipients, const Letter& letter, const std::stop_token& stop);

} // namespace gpuci
