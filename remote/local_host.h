#pragma once

#include "remote/host.h"

namespace gpuci::remote {

class LocalHost : public Host {
public:
    std::unique_ptr<Stream> start(const QString& command, const std::stop_token& stop) override;
};

/// Runs an ssh_config ProxyCommand. Its errors stay out of the stream and explain its end.
std::unique_ptr<Stream> startProxy(const QString& command);

} // namespace gpuci::remote
