#pragma once

#include "core/host/unit.h"

#include <set>

namespace gpuci {

/// One device of a host, as one back end sees it.
struct HostDevice {
    Backend backend = Backend::None;
    Device device;
    Parameters facts; ///< For expressions.
    QStringList leases = {};
    std::vector<remote::Variable> pin = {}; ///< Leaves a process only this device.
    bool sharable = false; ///< Several processes may have it open.

    /// Stands for a device that is not at hand.
    static HostDevice nominal(Backend backend, const QString& name);

    Toolchain toolchain() const;
    /// Names the card with all that its ceilings depend on.
    QString ceilingsKey() const;
};

struct BackendSurvey {
    enum class State { Ready, NoCompiler, NoDriver, NoDevice, BrokenHarness };

    State state = State::Ready;
    QString problem; ///< With its fix.
    QString compiler;
    std::vector<HostDevice> devices; ///< GPUs first.

    /// Those that a target's `device` setting picks; throws InputError if it picks none.
    std::vector<HostDevice> chosen(const QString& device) const;
};

using Survey = std::map<Backend, BackendSurvey>;

/// What to look for on a host.
struct SurveyScope {
    std::set<Backend> backends;
    std::set<Backend> compilerOnly = {}; ///< Those of them that need no device.
    bool waits = true; ///< For other jobs' measurements, before it builds a harness.
};

} // namespace gpuci
