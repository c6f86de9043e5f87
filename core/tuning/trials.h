#pragma once

#include "core/engine/request_loop.h"
#include "core/tuning/subject.h"

namespace gpuci::tuning {

/// A configuration to measure, and then what it gave.
struct Trial {
    Subject* subject;
    Parameters configuration;
    std::vector<CaseResult> rows = {};
    std::optional<Evaluation> evaluation = {}; ///< Absent if it was not tried: a condition ruled it out, or the run was cut off.
    Samples costs = {}; ///< One for each process.

    bool passed() const { return !costs.empty(); }
};

/// Gives the trial its evaluation. Several rows, such as timed blocks, count by their geometric mean.
void evaluate(Trial& trial);

/// Measures configurations of many subjects at once, each on its own device.
class Trials {
public:
    Trials(Request request, RequestLoop& loop);

    /// One process each. The host builds them all at once, before it measures any. Clear losers get only a few runs.
    void screen(std::span<Trial> trials);
    /// Fresh processes, in which rivals take turns.
    void race(std::span<Trial> trials);

    /// From now on the output of these subjects, which share a variant, must match that of their present configurations.
    /// False if the variant has a reference of its own, or can take none.
    bool checkAgainstPresent(std::span<Subject* const> subjects);
    /// From now on their own reference runs as it does for their present configurations.
    void pinReference(std::span<Subject* const> subjects);
    void dropCheck(const Subject& subject);
    /// For trials in screening, which a hanging one must not hold up for long.
    void setPatience(double seconds) { m_patience = seconds; }

private:
    Variant& copyOf(const Subject& subject, Project& project) const;
    void measure(std::span<Trial> trials, bool screening);

    Request m_request;
    RequestLoop& m_loop;
    Project m_project;
    double m_patience = HUGE_VAL;
};

} // namespace gpuci::tuning
