#include "remote/socket_stream.h"

#include "remote/text.h"

#include <QDeadlineTimer>
#include <cerrno>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace gpuci::remote {
namespace {

bool wouldBlock()
{
    return errno == EAGAIN || errno == EINTR;
}

/// 0, or the reason it failed.
int connectTo(const Descriptor& socket, const addrinfo& address, std::chrono::seconds timeout, const std::stop_token& stop)
{
    if (::connect(socket.get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)
        return errno;
    pollfd waiting{socket.get(), POLLOUT, 0};
    for (const QDeadlineTimer deadline(timeout); poll(&waiting, 1, waitSlice.count()) <= 0;) {
        throwIfStopped(stop);
        if (deadline.hasExpired())
            return ETIMEDOUT;
    }
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
}

} // namespace

Descriptor::~Descriptor()
{
    if (m_number >= 0)
        close(m_number);
}

SocketStream::SocketStream(Descriptor socket)
    : m_socket(std::move(socket))
{
}

void SocketStream::send(const QByteArray& bytes)
{
    m_unsent += bytes;
    flush();
}

void SocketStream::flush()
{
    while (!m_unsent.isEmpty()) {
        const ssize_t sent =
            ::send(m_socket.get(), m_unsent.constData(), static_cast<size_t>(m_unsent.size()), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && wouldBlock())
            return;
        // After a failure there may still be last words to read; exchange() then reports the end.
        m_unsent.remove(0, sent < 0 ? m_unsent.size() : sent);
    }
}

QByteArray SocketStream::exchange(std::chrono::milliseconds patience)
{
    pollfd waiting{m_socket.get(), static_cast<short>(POLLIN | (m_unsent.isEmpty() ? 0 : POLLOUT)), 0};
    poll(&waiting, 1, static_cast<int>(patience.count()));
    flush();
    std::array<char, 1 << 16> bytes; // NOLINT(*-member-init): recv fills it
    const ssize_t count = recv(m_socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count > 0)
        return {bytes.data(), count};
    if (count < 0 && wouldBlock())
        return {};
    throw Error(Step::Link, count == 0 ? "the connection was closed" : text("the connection was lost ({})", qt_error_string(errno)));
}

std::unique_ptr<Stream> connectTcp(
    const QString& name, int port, AddressFamily family, std::chrono::seconds timeout, const std::stop_token& stop)
{
    addrinfo hints{};
    hints.ai_family = std::array{AF_UNSPEC, AF_INET, AF_INET6}[static_cast<size_t>(family)];
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(qUtf8Printable(name), std::to_string(port).c_str(), &hints, &found); error != 0)
        throw Error(
            Step::Name, text("cannot find the host {} ({}). Check its spelling, your ssh_config and any VPN.", name, gai_strerror(error)));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(found, freeaddrinfo);

    int error = 0;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
        Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        error = socket.get() < 0 ? errno : connectTo(socket, *address, timeout, stop);
        if (error != 0)
            continue;
        const int on = 1; // without it, each small request waits 40 ms for an acknowledgement
        setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        return std::make_unique<SocketStream>(std::move(socket));
    }
    throw Error(Step::Route,
        text("cannot reach {} on port {} ({}). Check that the machine is up, that sshd listens on that port, and any firewall.", name, port,
            qt_error_string(error)));
}

} // namespace gpuci::remote
