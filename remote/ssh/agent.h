#pragma once

#include <QByteArray>
#include <QString>
#include <chrono>
#include <stop_token>

namespace gpuci::remote {

/// An agent may wait for the user to confirm, or to touch a token.
inline constexpr std::chrono::seconds agentTimeout{60};

/// Has the agent sign a login request with SHA-2, and returns the bare signature, or nothing if it will not.
/// For an RSA certificate libssh2 itself asks for SHA-1, which servers refuse.
QByteArray signWithRsaCertificate(
    const QString& agentSocket, const QByteArray& certificate, const QByteArray& request, const std::stop_token& stop);

} // namespace gpuci::remote
