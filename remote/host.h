#pragma once

#include "remote/error.h"

#include <QByteArray>
#include <chrono>
#include <functional>
#include <memory>

namespace gpuci::remote {

/// Bytes to and from a command or a server. Destroying it hangs up.
class Stream {
public:
    Stream() = default;
    Q_DISABLE_COPY_MOVE(Stream)
    virtual ~Stream() = default;

    /// Never blocks: what cannot leave at once leaves during exchange().
    virtual void send(const QByteArray& bytes) = 0;
    virtual qsizetype unsent() const = 0;
    /// Waits at most `patience` for bytes to move either way, and returns those that arrived.
    /// Throws Error once the other end is gone and all it sent has been returned.
    virtual QByteArray exchange(std::chrono::milliseconds patience) = 0;

    /// How long it may stall while it mends itself. Limits on silence must allow for that.
    virtual std::chrono::seconds longestPause() const { return {}; }
    /// Called when the command has reported its own end. Throws Error if a hop knows what caused it.
    virtual void explainFailure() { }
};

/// Tells the user what is being waited for.
using Notice = std::function<void(const QString& activity)>;

/// A machine that can run a command. Whatever adds a hop, such as a container, wraps another Host.
class Host {
public:
    Host() = default;
    Q_DISABLE_COPY_MOVE(Host)
    virtual ~Host() = default;

    /// The stream is the command's input, and its output and errors together.
    virtual std::unique_ptr<Stream> start(const QString& command, const std::stop_token& stop) = 0;
};

/// How long a wait may go without noticing that it was cancelled.
inline constexpr std::chrono::milliseconds waitSlice{100};

} // namespace gpuci::remote
