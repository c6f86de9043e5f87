#include "remote/local_host.h"

#include "remote/socket_stream.h"
#include "remote/text.h"

#include <QProcess>
#include <csignal>
#include <optional>
#include <sys/socket.h>
#include <unistd.h>

namespace gpuci::remote {
namespace {

using namespace std::chrono_literals;

enum class Errors { InStream, Apart };

class ProcessStream : public Stream {
public:
    ProcessStream(const QString& command, Errors errors, std::chrono::milliseconds grace)
        : m_grace(grace)
    {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw Error(Step::Route, text("cannot start a process ({})", qt_error_string(errno)));
        m_socket.emplace(Descriptor(ends[0]));
        const Descriptor theirs(ends[1]);
        m_process.setChildProcessModifier([socket = theirs.get(), errors] {
            // A session of its own keeps Ctrl-C from it, so that it ends in good order.
            setsid();
            dup2(socket, STDIN_FILENO);
            dup2(socket, STDOUT_FILENO);
            if (errors == Errors::InStream)
                dup2(socket, STDERR_FILENO);
        });
        m_process.start("/bin/sh", {"-c", command});
        if (!m_process.waitForStarted())
            throw Error(Step::Route, text("cannot start /bin/sh ({})", m_process.errorString()));
    }

    ~ProcessStream() override
    {
        m_socket.reset();
        if (m_process.state() != QProcess::NotRunning && !m_process.waitForFinished(static_cast<int>(m_grace.count()))) {
            kill(-static_cast<pid_t>(m_process.processId()), SIGKILL);
            m_process.waitForFinished();
        }
    }

    // NOLINTBEGIN(bugprone-unchecked-optional-access): it is only empty in the destructor
    void send(const QByteArray& bytes) override { m_socket->send(bytes); }
    qsizetype unsent() const override { return m_socket->unsent(); }

    QByteArray exchange(std::chrono::milliseconds patience) override
    {
        try {
            return m_socket->exchange(patience);
        } catch (const Error&) {
            m_process.waitForFinished(waitSlice.count());
            const QString errors = QString::fromUtf8(m_process.readAllStandardError()).trimmed();
            throw Error(Step::Link, "the command ended" + (errors.isEmpty() ? "" : ": " + errors));
        }
    }
    // NOLINTEND(bugprone-unchecked-optional-access)

private:
    std::chrono::milliseconds m_grace;
    QProcess m_process;
    std::optional<SocketStream> m_socket;
};

} // namespace

std::unique_ptr<Stream> LocalHost::start(const QString& command, const std::stop_token& /*stop*/)
{
    return std::make_unique<ProcessStream>(command, Errors::InStream, 8s);
}

std::unique_ptr<Stream> startProxy(const QString& command)
{
    return std::make_unique<ProcessStream>("exec " + command, Errors::Apart, 300ms);
}

} // namespace gpuci::remote
