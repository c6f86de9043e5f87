#pragma once

#include <QStringList>
#include <chrono>

namespace gpuci::remote {

struct ToolOutput {
    bool succeeded = false;
    QByteArray output;
    QString errors;
};

/// Runs a short-lived program on this machine, such as ssh-keygen or git, and waits for it.
ToolOutput runTool(const QString& program, const QStringList& arguments, const QByteArray& input = {},
    std::chrono::seconds patience = std::chrono::seconds(30));

} // namespace gpuci::remote
