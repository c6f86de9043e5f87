#pragma once

#include "tests/support/sshd.h"

namespace gpuci::testing {

/// `test --watch`, for one run of each case.
class Watching {
public:
    explicit Watching(const Sandbox& user)
        : m_app(user.start({"test", "--watch", "-n", "1", "-w", "0", "--processes", "1"}))
    {
    }

    /// Waits until it watches again, and gives what it printed since the last call.
    QString nextRun()
    {
        QString said;
        eventually(
            [&] {
                m_app->waitForReadyRead(50);
                return said.append(m_app->readAll()).contains("Watching") || m_app->state() == QProcess::NotRunning;
            },
            300);
        return said;
    }

    Finished interrupt()
    {
        m_app->terminate();
        m_app->waitForFinished(120'000);
        return {m_app->exitCode(), m_app->readAll(), {}};
    }

private:
    std::unique_ptr<QProcess> m_app;
};

} // namespace gpuci::testing
