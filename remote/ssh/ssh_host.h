#pragma once

#include "remote/host.h"
#include "remote/ssh/prompter.h"
#include "remote/ssh/ssh_config.h"

namespace gpuci::remote {

class Session;

class SshHost : public Host {
public:
    SshHost(SshAddress address, Prompter& prompter, bool acceptNewKeys);

    std::unique_ptr<Stream> start(const QString& command, const std::stop_token& stop) override;

private:
    std::unique_ptr<Session> connect(const SshConfig& config, int depth, const std::stop_token& stop);
    std::unique_ptr<Stream> route(const SshConfig& config, int depth, const std::stop_token& stop);

    SshAddress m_address;
    Prompter& m_prompter;
    bool m_acceptNewKeys;
};

} // namespace gpuci::remote
