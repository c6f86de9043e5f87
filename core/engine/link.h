#pragma once

#include "core/engine/site.h"
#include "core/engine/survey.h"

namespace gpuci {

/// What a run asks of a host before it builds.
struct Needs {
    std::set<Backend> backends;
    std::set<Backend> compilerOnly; ///< Those of them that need no device.
    std::vector<const remote::Parcel*> parcels;
    bool measures = true;
};

/// A job on a target, and what its survey found. It can outlast the run that opened it.
class Link {
public:
    /// Reaches nothing yet. With `device: all`, each device has a `slot` and a link of its own.
    Link(Target target, size_t slot);

    /// Connects and surveys, unless an earlier run has.
    void open(Site& site, const Needs& needs, const remote::Notice& progress);
    /// Call it after building and before any row is given. If false, the devices were not those of
    /// survey(), which now has the right ones.
    bool confirm(const Needs& needs, const remote::Notice& progress);
    /// Clears away what a run left in the job's folder.
    void startOver();
    /// For good. Any thread may call it.
    void stop() { m_stop.request_stop(); }

    remote::Job& job() { return *m_job; }
    const Survey& survey() const { return m_survey; }
    void remember(const Station& station, const Ceilings& ceilings);

    bool isFor(const Target& target, size_t slot) const { return target.name == m_target.name && slot == m_slot; }
    /// Whether it leads where `target` now does, and has surveyed these back ends.
    bool serves(const Target& target, const std::set<Backend>& backends) const;
    /// False if it is stopped or old, costs money or a place in a queue, holds a program's files, or found
    /// a fault that may soon be mended.
    bool worthKeeping() const;

private:
    Target m_target;
    size_t m_slot;
    std::chrono::steady_clock::time_point m_opened = std::chrono::steady_clock::now();
    std::stop_source m_stop;
    std::unique_ptr<remote::Host> m_host;
    std::unique_ptr<remote::Job> m_job;
    Survey m_survey;
    bool m_confirmed = false;
};

} // namespace gpuci
