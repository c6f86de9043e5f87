#pragma once

#include "remote/cloud/account.h"
#include "remote/host.h"

namespace gpuci::remote {

/// The machine will never be of use, though another may be.
struct Unusable : Error {
    explicit Unusable(const QString& message)
        : Error(Step::Route, message)
    {
    }
};

/// What a login takes, beside the provider's address.
struct Access {
    SshAddress settings; ///< The target's own user and port win; its key and ssh_config fill gaps.
    KeyPair key;
    QString knownHostsFile; ///< Empty at first, and for this rental alone: providers reuse addresses.
};

/// Waits until a command has run on the instance. `seen` hears each answer of the provider.
SshAddress awaitLogin(
    Account& account, const Order& order, const QString& id, const Access& access, const std::function<void(const Instance&)>& seen);

/// Asks the user nothing, trusts the first host key that it meets, and from then on only that.
std::unique_ptr<Host> pinningHost(const SshAddress& address);

} // namespace gpuci::remote
