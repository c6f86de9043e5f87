#pragma once

#include "../runner.h"
#include "launch_times.h"

namespace gpuci::harness {

/// Times the closures that a script, or an autotuner, hands to a timing function. Python drives the loop:
///
///     begin(name)
///     while next(): closure()
///     end(params)
class Closures {
public:
    Closures(Bench& bench, Case timed, Deadline* deadline);

    /// Without a name it gives no row.
    void begin(const std::string& name);
    bool next();
    /// Sends the row, and gives its samples.
    std::vector<double> end(const std::string& notes);
    /// For a closure that raised.
    void abandon();

private:
    bool nextWatchedRun();

    Bench& m_bench;
    Case m_case;
    Deadline* m_deadline;
    Case m_current;
    std::string m_name;
    std::optional<Measurement> m_measurement;
    LaunchTimes m_launches;
    bool m_launching = false;
    bool m_watching = false;
};

} // namespace gpuci::harness
