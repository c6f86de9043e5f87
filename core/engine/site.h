#pragma once

#include "core/project/target.h"
#include "core/result/result.h"
#include "remote/ssh/prompter.h"

namespace gpuci {

class Renting;

namespace remote {
class Allocations;
}

/// A target for the length of one run, and what its jobs share: a rented machine, or a cluster's
/// login node. Any thread may ask it for a host.
class Site {
public:
    /// Reaches nothing yet. `runId` labels a rented machine.
    Site(const Target& target, remote::Prompter& prompter, bool acceptNewHostKeys, std::stop_token stop, const QString& runId = {});
    Q_DISABLE_COPY_MOVE(Site)
    ~Site();

    const Target& target() const { return m_target; }
    /// For its jobs: the run's stop, or the end of a rented machine's lifetime.
    std::stop_token stop() const;
    /// What to tell the cases that the end of that lifetime cut off, or "" if it has not come.
    QString expiry() const;

    /// Uses the same connection and queries as `other`, if both log in to one cluster alike. Call it before any job starts.
    void shareClusterWith(const Site& other);
    /// Over how many jobs to spread this many cases. More than one are submitted as a Slurm job array.
    int spread(size_t cases, size_t most);

    /// Where one job runs, behind all of the target's hops. It must not outlive the site.
    std::unique_ptr<remote::Host> host(const remote::Notice& progress);
    /// Gives back all that it holds, once its jobs are done. Never throws.
    std::vector<Rent> close();

private:
    std::unique_ptr<remote::Host> machine() const;

    const Target& m_target;
    remote::Prompter& m_prompter;
    bool m_acceptNewHostKeys;
    std::stop_token m_stop;
    std::unique_ptr<Renting> m_renting;
    std::unique_ptr<remote::Allocations> m_allocations;
};

} // namespace gpuci
