#include "tests/support/relay.h"

#include <QDeadlineTimer>
#include <deque>
#include <list>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace gpuci::testing {
namespace {

using remote::Descriptor;

sockaddr_in loopback(int port)
{
    return {AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

/// One direction of a connection.
class Lane {
public:
    Lane(int from, int to)
        : m_from(from)
        , m_to(to)
    {
        const int on = 1;
        setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }

    bool listening() const { return !m_closed && m_pieces.size() < 64; }
    bool carrying() const { return !m_pieces.empty(); }
    bool over() const { return m_closed && m_pieces.empty(); }
    int source() const { return m_from; }

    /// Returns how many bytes it took in.
    qint64 move(int delayMilliseconds)
    {
        std::array<char, 1 << 16> bytes; // NOLINT(*-member-init): recv fills it
        const ssize_t count = listening() ? recv(m_from, bytes.data(), bytes.size(), MSG_DONTWAIT) : 0;
        if (count > 0)
            m_pieces.emplace_back(QDeadlineTimer(delayMilliseconds, Qt::PreciseTimer), QByteArray(bytes.data(), count));
        else if (listening() && (count == 0 || errno != EAGAIN))
            m_closed = true;
        while (!m_pieces.empty() && m_pieces.front().first.hasExpired()) {
            QByteArray& piece = m_pieces.front().second;
            const ssize_t sent = send(m_to, piece.constData(), static_cast<size_t>(piece.size()), MSG_DONTWAIT | MSG_NOSIGNAL);
            if (sent < 0 && errno == EAGAIN)
                break;
            if (sent < 0 || piece.remove(0, sent).isEmpty())
                m_pieces.pop_front();
        }
        return std::max<qint64>(count, 0);
    }

private:
    int m_from;
    int m_to;
    bool m_closed = false;
    std::deque<std::pair<QDeadlineTimer, QByteArray>> m_pieces;
};

struct Link {
    Descriptor client;
    Descriptor server;
    Lane up{client.get(), server.get()};
    Lane down{server.get(), client.get()};
};

} // namespace

LoopbackPort::LoopbackPort()
    : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
{
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    if (bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) != 0
        || getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
        throw std::runtime_error("no free port on 127.0.0.1");
    number = ntohs(address.sin_port);
}

Relay::Relay(int serverPort)
{
    listen(m_port.socket.get(), 128);
    m_thread = std::jthread([this, serverPort](const std::stop_token& stop) { serve(stop, serverPort); });
}

void Relay::serve(const std::stop_token& stop, int serverPort)
{
    std::list<Link> links;
    while (!stop.stop_requested()) {
        if (m_cuts.exchange(0) > 0)
            links.clear();
        if (silent) {
            poll(nullptr, 0, 20);
            continue;
        }
        if (Descriptor client(accept4(m_port.socket.get(), nullptr, nullptr, SOCK_CLOEXEC)); client.get() >= 0) {
            ++connections;
            Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
            const sockaddr_in address = loopback(serverPort);
            if (refusals > 0)
                --refusals;
            else if (connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
                links.push_back({std::move(client), std::move(server)});
        }
        for (Link& link : links) {
            bytesToServer += link.up.move(roundTripMilliseconds / 2);
            link.down.move(roundTripMilliseconds / 2);
        }
        links.remove_if([](const Link& link) { return link.up.over() || link.down.over(); });

        std::vector<pollfd> waiting{{m_port.socket.get(), POLLIN, 0}};
        bool carrying = false;
        for (const Link& link : links) {
            for (const Lane* lane : {&link.up, &link.down}) {
                carrying = carrying || lane->carrying();
                if (lane->listening())
                    waiting.push_back({lane->source(), POLLIN, 0});
            }
        }
        poll(waiting.data(), waiting.size(), carrying ? 1 : 20);
    }
}

} // namespace gpuci::testing
