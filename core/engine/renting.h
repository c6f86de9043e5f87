#pragma once

#include "core/project/target.h"
#include "core/result/result.h"
#include "remote/ssh/prompter.h"

namespace gpuci {

struct ProbeStep;

namespace remote {
class Rental;
}

/// The machine behind a target that has an `order`, for one run. All the target's jobs share it, from any thread.
class Renting {
public:
    /// Rents nothing yet.
    Renting(const Target& target, const QString& runId, remote::Prompter& prompter, const std::stop_token& stop);
    Q_DISABLE_COPY_MOVE(Renting)
    /// Ends the rental, if end() has not.
    ~Renting();

    /// The first call rents the machine, and waits until it can log in. Later calls reach the same machine, or
    /// throw the same remote::Error or Cancelled.
    std::unique_ptr<remote::Host> host(const std::function<void(const QString& activity)>& progress);
    /// The jobs' stop: the run's own, or the end of the machine's lifetime.
    std::stop_token stop() const;
    /// What to tell the rows that the end of the lifetime cut off, or "" if it has not come.
    QString expiry() const;
    /// Terminates the machine, and waits until the provider confirms it. A failure is in a rent's `problem`.
    std::vector<Rent> end();

private:
    const Target& m_target;
    std::unique_ptr<remote::Rental> m_rental;
};

/// Tests the key of a target that has an `order`, and whether its machine is to be had. Rents nothing.
std::vector<ProbeStep> probeOrder(const Target& target, const std::stop_token& stop);

} // namespace gpuci
