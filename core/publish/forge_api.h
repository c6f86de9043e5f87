#pragma once

#include "core/publish/ci_job.h"
#include "remote/http.h"

#include <QJsonArray>
#include <stop_token>

namespace gpuci {

/// Hears why publishing is waiting.
using Notify = std::function<void(const QString&)>;

/// The server failed, or its reply was lost. Trying again may help.
class ServerTrouble : public PublishError {
public:
    using PublishError::PublishError;
};

/// The REST rules that GitHub and GitLab share: rate limits, redirects and pages. The headers, which
/// hold the token, only ever go to the server of `base`.
class ForgeApi {
public:
    ForgeApi(QString name, QUrl base, remote::HttpHeaders headers, Notify notify, std::stop_token stop);

    QUrl urlOf(const QString& path) const;
    /// Any reply but a rate limit, a redirect or the server's own failure.
    remote::HttpReply send(const QByteArray& method, QUrl url, const QByteArray& json = {});
    /// The page after the one that `url` gave as `reply`, if there is one.
    std::optional<QUrl> nextPage(const QUrl& url, const remote::HttpReply& reply) const;

    void wait(std::chrono::seconds time, const QString& why);
    /// "GitHub answered 404 (Not Found)"
    QString describe(const remote::HttpReply& reply) const;

private:
    QUrl onOwnServer(const QUrl& from, const QByteArray& reference) const;

    QString m_name;
    QUrl m_base;
    remote::HttpHeaders m_headers;
    Notify m_notify;
    std::stop_token m_stop;
    std::chrono::seconds m_waited{};
};

} // namespace gpuci
