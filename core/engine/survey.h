#pragma once

#include "core/build/unit.h"
#include "core/project/target.h"
#include "remote/ssh/prompter.h"

#include <set>

namespace gpuci {

/// One device of a host, as one back end sees it.
struct Station {
    Backend backend = Backend::Program;
    Device device;
    Parameters facts; ///< For expressions.
    QStringList leases;
    std::vector<remote::Variable> pin; ///< Leaves a process only this device.
    bool sharable = false;

    Toolchain toolchain() const;
    /// Names the card with all that its ceilings depend on.
    QString ceilingsKey() const;
};

struct BackendSurvey {
    enum class State { Ready, NoCompiler, NoDriver, NoDevice, BrokenHarness };

    State state = State::Ready;
    QString problem; ///< With its fix.
    QString compiler;
    std::vector<Station> stations; ///< GPUs first.

    /// The stations that a target's `device` setting picks; throws InputError if it picks none.
    std::vector<Station> chosen(const QString& device) const;
};

using Survey = std::map<Backend, BackendSurvey>;

/// Recalled devices are those that the host saw last time. Building can start on them while the drivers are asked.
enum class Devices { Probed, Recalled };

/// Finds each back end's compiler and devices, and builds its harness if the host lacks it.
/// Back ends in `compilerOnly` need no device. Unless it `waits`, that build may disturb a measurement.
Survey survey(remote::Job& job, const std::set<Backend>& backends, const std::set<Backend>& compilerOnly,
    const std::function<void(const QString&)>& progress, Devices devices = Devices::Probed, bool waits = true);

/// Whether the drivers agree with what was recalled. No row may be given before they do.
bool confirmSurvey(remote::Job& job);

} // namespace gpuci
