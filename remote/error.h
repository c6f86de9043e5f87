#pragma once

#include <QString>
#include <stdexcept>
#include <stop_token>

namespace gpuci::remote {

/// What it takes to reach a machine, in order. `Link` is a connection that was made and then lost.
enum class Step { Name, Route, Key, Login, Scheduler, Container, Folder, Link };

/// The message says what went wrong and how to mend it.
class Error : public std::runtime_error {
public:
    Error(Step step, const QString& message)
        : std::runtime_error(message.toStdString())
        , m_step(step)
    {
    }

    Step step() const { return m_step; }

private:
    Step m_step;
};

/// Unlike a link that was dropped, one that went silent is not worth a second try.
struct Silence : Error {
    explicit Silence(const QString& message)
        : Error(Step::Link, message)
    {
    }
};

struct Cancelled : std::exception { };

inline void throwIfStopped(const std::stop_token& stop)
{
    if (stop.stop_requested())
        throw Cancelled();
}

} // namespace gpuci::remote
