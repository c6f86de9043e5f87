#include "tests/support/http_server.h"

#include "remote/text.h"

#include <QList>
#include <poll.h>
#include <sys/socket.h>

namespace gpuci::testing {
namespace {

remote::HttpRequest receive(remote::Stream& client, const QString& origin, const std::stop_token& stop)
{
    QByteArray bytes;
    const auto more = [&] {
        remote::throwIfStopped(stop);
        bytes += client.exchange(remote::waitSlice);
    };
    while (!bytes.contains("\r\n\r\n"))
        more();
    const qsizetype headSize = bytes.indexOf("\r\n\r\n") + 4;
    QByteArrayList lines = bytes.first(headSize).trimmed().split('\n');
    const QByteArrayList words = lines.takeFirst().split(' ');
    remote::HttpRequest request{words.value(0), QUrl::fromEncoded(origin.toUtf8() + words.value(1))};
    for (const QByteArray& line : lines)
        request.headers.insert(line.left(line.indexOf(':')).toLower(), line.mid(line.indexOf(':') + 1).trimmed());
    while (bytes.size() < headSize + request.headers.value("content-length").toLongLong())
        more();
    request.body = bytes.sliced(headSize);
    return request;
}

QByteArray encode(remote::HttpReply reply)
{
    // A handler that claims a greater length has its reply cut short.
    reply.headers.insert("content-length", reply.headers.value("content-length", QByteArray::number(reply.body.size())));
    QByteArray bytes = "HTTP/1.1 " + QByteArray::number(reply.status) + " Status\r\nconnection: close\r\n";
    for (const auto& [name, value] : reply.headers.asKeyValueRange())
        bytes += name + ": " + value + "\r\n";
    return bytes + "\r\n" + reply.body;
}

} // namespace

HttpServer::HttpServer(Handler handler)
    : m_handler(std::move(handler))
{
    listen(m_port.socket.get(), 128);
    m_thread = std::jthread([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            pollfd waiting{m_port.socket.get(), POLLIN, 0};
            poll(&waiting, 1, 50);
            if (remote::Descriptor socket(accept4(waiting.fd, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)); socket.get() >= 0) {
                remote::SocketStream client(std::move(socket));
                serve(client, stop);
            }
        }
    });
}

QString HttpServer::url() const
{
    return text("http://127.0.0.1:{}", port());
}

std::vector<remote::HttpRequest> HttpServer::requests() const
{
    const std::scoped_lock lock(m_mutex);
    return m_requests;
}

void HttpServer::serve(remote::Stream& client, const std::stop_token& stop)
try {
    const remote::HttpRequest request = receive(client, url(), stop);
    {
        const std::scoped_lock lock(m_mutex);
        m_requests.push_back(request);
    }
    if (const auto reply = m_handler(request))
        client.send(encode(*reply));
    while (client.unsent() > 0 && !stop.stop_requested())
        client.exchange(remote::waitSlice);
} catch (const remote::Error&) {
    return; // the client has left
} catch (const remote::Cancelled&) {
    return;
}

} // namespace gpuci::testing
