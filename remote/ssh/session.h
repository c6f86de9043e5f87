#pragma once

#include "remote/host.h"
#include "remote/ssh/ssh_config.h"

#include <libssh2.h>

namespace gpuci::remote {

/// A libssh2 session over any stream: a socket, a proxy command, or a channel of another session.
class Session {
public:
    Session(std::unique_ptr<Stream> wire, std::stop_token stop);
    Q_DISABLE_COPY_MOVE(Session)
    ~Session();

    /// Returns the server's host key.
    QByteArray handshake(const SshConfig& config, const QByteArray& hostKeyAlgorithms);

    LIBSSH2_SESSION* get() const { return m_session.get(); }
    const std::stop_token& stop() const { return m_stop; }
    QString lastError() const;
    /// Whether the server said that it was hanging up, as a broken link does not.
    bool dismissed() const { return m_dismissed; }
    qsizetype unsent() const { return m_wire->unsent(); }

    /// Moves bytes once. Throws Error if the link is closed or has been silent for too long.
    void wait(std::chrono::milliseconds patience);

    /// Repeats a libssh2 call until it no longer has to wait.
    template <class Call> auto complete(Call call)
    {
        for (;; wait(waitSlice)) {
            throwIfStopped(m_stop);
            const auto result = call();
            if constexpr (std::is_pointer_v<decltype(result)>) {
                if (result != nullptr || libssh2_session_last_errno(get()) != LIBSSH2_ERROR_EAGAIN)
                    return result;
            } else if (result != LIBSSH2_ERROR_EAGAIN) {
                return result;
            }
        }
    }

    /// Answers a server's keyboard-interactive question.
    std::function<QByteArray(const QString& question)> answer;

private:
    static LIBSSH2_SEND_FUNC(sendBytes);
    static LIBSSH2_RECV_FUNC(receiveBytes);
    static LIBSSH2_DISCONNECT_FUNC(noteDismissal);

    std::unique_ptr<Stream> m_wire;
    std::stop_token m_stop;
    Descriptor m_placeholder;
    QByteArray m_received;
    std::chrono::steady_clock::duration m_silence{};
    bool m_established = false;
    bool m_dismissed = false;
    std::unique_ptr<LIBSSH2_SESSION, decltype(&libssh2_session_free)> m_session;
};

/// Both take over the session and end it with the stream.
std::unique_ptr<Stream> execute(std::unique_ptr<Session> session, const QString& command, const std::vector<Variable>& variables);
std::unique_ptr<Stream> tunnel(std::unique_ptr<Session> session, const QString& host, int port);

} // namespace gpuci::remote
