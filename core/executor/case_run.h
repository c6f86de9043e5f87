#pragma once

#include "core/executor/settings.h"
#include "core/host/survey.h"
#include "core/plan/project_snapshot.h"

#include <QElapsedTimer>
#include <list>

namespace gpuci {

class Executor;

enum class Role { Candidate, Baseline };

/// One side of one case on one device, from its plan to its samples.
struct CaseRun {
    Role role = Role::Candidate;
    const ProjectSnapshot* snapshot = nullptr;
    PlannedCase planned;
    CaseResult result; ///< All but the samples. Any status but Pass ends it.
    double timeout = 0;
    bool mustRun = false;
    std::optional<double> timeToBeat; ///< In seconds. A search spends less on a case that is slower.

    // Set by Executor::prepare():
    Executor* executor = nullptr;
    QString entry; ///< The kernel, function or command.
    bool oneOfSeveral = false; ///< It was found in a file with others, which share its arguments.
    bool hasCheck = false; ///< Some process must pass that, even if the one that was to has crashed.

    CaseRun* baseline = nullptr; ///< A candidate's counterpart.
    std::vector<CaseResult> rows; ///< One, or one for each timed block or each line that a program's metric matches.
    int processes = 0;
    int wanted = 0;
    int restarts = 0;

    const Variant& variant() const { return *planned.variant; }
    bool isCandidate() const { return role == Role::Candidate; }
    /// It has neither failed nor been skipped.
    bool active() const { return result.status == Status::Pass; }
    /// A baseline is only there to be timed, but it may be wrong on a case that it never had.
    bool isChecked() const { return isCandidate() || result.pairing.added; }

    void end(Status status, const QString& error);
    /// Drops its samples, which have to be taken in another way.
    void restart();
    /// Adds to the time that the case has taken.
    void spend(const QElapsedTimer& since);
};

/// A list, since executors point into it.
using CaseRuns = std::list<CaseRun>;

/// It has ended already if the device lacks what the case requires.
CaseRun makeCaseRun(Role role, const ProjectSnapshot& snapshot, PlannedCase planned, const HostDevice& device, const Settings& settings,
    const QString& target);

/// Leaves the first case of each of the candidate's variants that the device can run, and the baseline's that match those.
void keepFirstCases(CaseRuns& runs);

} // namespace gpuci
