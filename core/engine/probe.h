#pragma once

#include "core/host/survey.h"
#include "core/project/target.h"
#include "remote/host.h"
#include "remote/ssh/prompter.h"

namespace gpuci {

struct ProbeStep {
    enum class State { Passed, Failed, Absent };

    QString name;
    State state = State::Passed;
    QString detail; ///< What was found, or the fix.
};

/// Tests each step from a target's name to its devices, and stops at the first that fails. A back
/// end from `needed` must work; with none named, all are tried. A Slurm target waits for an allocation;
/// a cloud target rents nothing.
std::vector<ProbeStep> probe(
    const Target& target, const std::set<Backend>& needed, remote::Prompter& prompter, bool acceptNewHostKeys, const std::stop_token& stop,
    const remote::Notice& progress = [](const QString&) { });

} // namespace gpuci
