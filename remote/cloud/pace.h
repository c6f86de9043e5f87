#pragma once

#include "remote/error.h"

#include <QDeadlineTimer>
#include <chrono>

namespace gpuci::remote {

/// How waits on a provider pass, and what cuts them short.
struct Pace {
    std::stop_token stop = {};
    std::chrono::duration<double> second{1}; ///< How long a second of waiting lasts.

    /// Throws Cancelled.
    void pause(double seconds) const;
    /// For what must be seen through, even after an interrupt.
    Pace unstoppable() const { return {{}, second}; }
};

/// Paces a loop that looks again and again: soon at first, then every ten seconds.
class Backoff {
public:
    Backoff(Pace pace, std::chrono::seconds limit);

    bool spent() const;
    /// Waits for the next look, or returns false if the limit has passed.
    bool wait();

private:
    Pace m_pace;
    QDeadlineTimer m_deadline; ///< The looks take time too.
    double m_secondsLeft;
    double m_step = 0;
};

} // namespace gpuci::remote
