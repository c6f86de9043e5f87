#pragma once

#include "remote/cloud/quote.h"

#include <optional>

namespace gpuci::remote {

struct UnknownHostKey {
    QString host;
    QString type;
    QString fingerprint;
};

/// Asks the user during a login. This one has nobody to ask, so it refuses at once.
/// Several threads may call it.
class Prompter {
public:
    Prompter() = default;
    Q_DISABLE_COPY_MOVE(Prompter)
    virtual ~Prompter() = default;

    virtual bool canAsk() const { return false; }
    virtual bool trust(const UnknownHostKey& /*key*/) { return false; }
    /// A passphrase, a password, or the answer to a server's own question.
    virtual std::optional<QString> secret(const QString& /*question*/) { return std::nullopt; }
    /// Whether to rent at this price. Where nobody is asked, the project file has decided.
    virtual bool approve(const Quote& /*quote*/) { return true; }
};

} // namespace gpuci::remote
