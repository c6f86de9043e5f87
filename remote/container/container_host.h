#pragma once

#include "remote/container/container.h"
#include "remote/host.h"
#include "remote/shell.h"

namespace gpuci::remote {

/// Runs each command in a fresh container on another host, which is removed when the command ends.
class ContainerHost : public Host {
public:
    /// Of `variables`, the runtime sees those that concern it and our own.
    ContainerHost(std::unique_ptr<Host> outer, Container container, const std::vector<Variable>& variables, Notice progress);

    /// Returns once the container runs, however long its image takes to arrive.
    std::unique_ptr<Stream> start(const QString& command, const std::stop_token& stop) override;

private:
    QString script(const QString& command) const;
    void awaitReady(Stream& stream, const std::stop_token& stop) const;

    std::unique_ptr<Host> m_outer;
    Container m_container;
    std::vector<Variable> m_variables;
    Notice m_progress;
};

} // namespace gpuci::remote
