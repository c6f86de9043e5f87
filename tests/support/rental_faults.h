#pragma once

#include "tests/support/cloud_sandbox.h"

namespace gpuci::testing {

/// So that a renter can be killed, and need not wait in earnest, a test program starts itself in a role: it rents the
/// project's first target, or reaps, with each second of waiting cut to a moment.
/// main() calls this first, and returns the exit code if there is one.
std::optional<int> playRole();

/// The roles are "rent", which ends its rental at once, "hold", which keeps it until SIGUSR1 or its lifetime, and "reap".
std::unique_ptr<QProcess> startRole(const Sandbox& user, const QString& role);
Finished finishRole(QProcess& process);
Finished runRole(const Sandbox& user, const QString& role);

struct FaultSequence {
    QString story;
    int faults = 0;
    int machines = 0;
    bool loggedIn = false;
    bool killed = false;
    bool reaped = false; ///< Something was left for the reap.
    QStringList violations;
};

/// One rental through random faults, among strangers' machines, and then a reap.
FaultSequence runFaultSequence(quint32 seed);

} // namespace gpuci::testing
