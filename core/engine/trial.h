#pragma once

#include "core/build/module.h"
#include "core/engine/request.h"
#include "core/plan/cases.h"
#include "core/plan/secrets.h"

#include <QElapsedTimer>

namespace gpuci {

/// One case on one device, from its plan to its samples.
struct Trial {
    enum class Runner { Harness, TimedBlocks, Command };

    const Side* side = nullptr;
    PlannedCase planned;
    CaseResult result; ///< All but the samples. Any status but Pass ends the trial.
    double timeout = 0;

    Runner runner = Runner::Harness;
    QString entry; ///< The kernel or function, once it is known.
    bool siblingsShareArguments = false; ///< It is one of a bare file's several kernels.
    bool ready = false;
    harness::Case scheduled;
    QString program;
    std::vector<FunctionParameter> signature;

    std::vector<CaseResult> rows; ///< One, or one for each timed block or each line that a program's metric matches.
    std::vector<Profile> profiles; ///< For the first of those rows.
    int processes = 0;
    int wanted = 0;
    bool mustRun = false;

    bool alive() const { return result.status == Status::Pass; }
    void end(Status status, const QString& error);
    /// Adds to the time that the case has taken.
    void spend(const QElapsedTimer& since);
};

struct Station;

/// A trial that has yet to be built. It has ended already if the case is not for this station.
Trial makeTrial(const Side& side, PlannedCase planned, const Station& station, const Settings& settings, const QString& target);

/// Leaves the first case of each of the candidate's variants that the device can run, and the baseline's that match those.
void keepFirstCases(std::vector<Trial>& trials, const Side& candidate);

/// Where a device's job sends its news. The functions may be called on any thread.
struct Outlet {
    std::function<void(const QString& activity)> progress;
    std::function<void(const QString& text)> log;
    std::function<void(const Trial& trial)> glimpsed; ///< Its first process has measured.
    std::function<void(Trial& trial)> finished;
    const Secrets& secrets; ///< For what goes elsewhere.

    void waiting(const QString& holder) const { progress("waiting for the device, held by " + holder); }
};

} // namespace gpuci
