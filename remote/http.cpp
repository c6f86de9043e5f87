#include "remote/http.h"

#include "remote/text.h"

#include <QEventLoop>
#include <QHostAddress>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QThread>
#include <QTimer>
#include <future>

namespace gpuci::remote {
namespace {

/// When a server hangs up without replying, Qt sends the request again, even a POST, unless it cannot rewind the body.
class OneWayBody : public QIODevice {
public:
    explicit OneWayBody(QByteArray bytes)
        : m_bytes(std::move(bytes))
    {
        open(ReadOnly | Unbuffered);
    }

    qint64 size() const override { return m_bytes.size(); }
    bool reset() override { return pos() == 0; }

protected:
    qint64 readData(char* data, qint64 most) override
    {
        const qint64 count = std::min(most, size() - pos());
        std::copy_n(m_bytes.constData() + pos(), count, data);
        return count;
    }

    qint64 writeData(const char* /*data*/, qint64 /*count*/) override { return -1; }

private:
    QByteArray m_bytes;
};

QNetworkRequest describe(const HttpRequest& request)
{
    QNetworkRequest described(request.url);
    described.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    described.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
    described.setHeader(QNetworkRequest::UserAgentHeader, "gpuci-app");
    for (const auto& [name, value] : request.headers.asKeyValueRange()) {
        if (value.contains('\n') || value.contains('\r'))
            throw HttpError(text("the {} header holds a line break. Remove it from the value.", QString(name)), false);
        described.setRawHeader(name, value);
    }
    return described;
}

HttpReply collect(QNetworkReply& reply, const QString& server)
{
    using Network = QNetworkReply;
    HttpReply collected{reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt(), reply.readAll()};
    // Qt also reports an error status as an error, with a higher code.
    const bool cutShort = reply.error() != Network::NoError && reply.error() <= Network::UnknownNetworkError;
    if (collected.status == 0 || cutShort) {
        const bool unreached = QList{Network::ConnectionRefusedError, Network::HostNotFoundError, Network::SslHandshakeFailedError,
            Network::ProxyConnectionRefusedError, Network::ProxyNotFoundError, Network::ProtocolUnknownError}
                                   .contains(reply.error());
        if (unreached)
            throw HttpError(text("cannot reach {}: {}", server, reply.errorString()), false);
        throw HttpError(text("the connection to {} broke before it had replied", server), true);
    }
    for (const auto& [name, value] : reply.rawHeaderPairs())
        collected.headers.insert(name.toLower(), value);
    return collected;
}

HttpReply exchange(const HttpRequest& request, const std::stop_token& stop)
{
    OneWayBody body(request.body);
    QEventLoop loop;
    QNetworkAccessManager network;
    QNetworkReply* reply = network.sendCustomRequest(describe(request), request.method, request.body.isEmpty() ? nullptr : &body);
    const auto tooLong = [&] { return reply->bytesAvailable() > request.mostBytes; };
    QObject::connect(reply, &QNetworkReply::finished, &loop, &QEventLoop::quit);
    QObject::connect(reply, &QNetworkReply::readyRead, &loop, [&] {
        if (tooLong())
            loop.quit();
    });
    QTimer::singleShot(request.timeout, &loop, &QEventLoop::quit);
    const std::stop_callback cancel(stop, [&] { QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection); });
    loop.exec();

    const QString server = request.url.host();
    if (tooLong())
        throw HttpError(text("the reply of {} is longer than {} bytes", server, request.mostBytes), true);
    if (reply->isFinished())
        return collect(*reply, server);
    throwIfStopped(stop);
    throw HttpError(text("{} did not reply in {:g} s", server, std::chrono::duration<double>(request.timeout).count()), true);
}

} // namespace

HttpReply sendHttp(const HttpRequest& request, const std::stop_token& stop)
{
    throwIfStopped(stop);
    // The event loop gets its own thread, so that it delivers none of the caller's events.
    std::packaged_task<HttpReply()> task([&] { return exchange(request, stop); });
    const std::unique_ptr<QThread> thread(QThread::create([&] { task(); }));
    std::future<HttpReply> reply = task.get_future();
    thread->start();
    thread->wait();
    return reply.get();
}

bool keepsSecrets(const QUrl& url)
{
    const bool here = url.host() == "localhost" || QHostAddress(url.host()).isLoopback();
    return !url.host().isEmpty() && (url.scheme() == "https" || (url.scheme() == "http" && here));
}

} // namespace gpuci::remote
