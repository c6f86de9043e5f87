#pragma once

#include "remote/error.h"

#include <QMap>
#include <QUrl>
#include <chrono>

namespace gpuci::remote {

using HttpHeaders = QMap<QByteArray, QByteArray>;

struct HttpRequest {
    QByteArray method = "GET";
    QUrl url;
    HttpHeaders headers = {};
    QByteArray body = {};
    std::chrono::milliseconds timeout = std::chrono::seconds(30); ///< For the whole exchange.
    qint64 mostBytes = 32 << 20; ///< Of the reply.
};

struct HttpReply {
    int status = 200;
    QByteArray body = {};
    HttpHeaders headers = {}; ///< Their names are in lower case.

    bool succeeded() const { return status / 100 == 2; }
};

/// No whole reply came. The message names the server, but not the path or the headers, which may hold secrets.
class HttpError : public std::runtime_error {
public:
    HttpError(const QString& message, bool mayHaveArrived)
        : std::runtime_error(message.toStdString())
        , m_mayHaveArrived(mayHaveArrived)
    {
    }

    /// If so, the server may have acted, and only its reply was lost.
    bool mayHaveArrived() const { return m_mayHaveArrived; }

private:
    bool m_mayHaveArrived;
};

/// Blocks, on any thread, and returns the reply whatever its status. A request with a body is never sent twice, and
/// a redirect is returned rather than followed, so credentials reach only `url`. Throws HttpError or Cancelled.
HttpReply sendHttp(const HttpRequest& request, const std::stop_token& stop = {});

/// Whether credentials may be sent there: by HTTPS, or by HTTP to this machine.
bool keepsSecrets(const QUrl& url);

} // namespace gpuci::remote
