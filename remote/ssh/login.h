#pragma once

#include "remote/ssh/prompter.h"
#include "remote/ssh/session.h"

namespace gpuci::remote {

/// Tries what OpenSSH would, leaving whatever needs a prompt until last. Throws Error, with all
/// that was tried, if nothing works.
void logIn(Session& session, const SshConfig& config, Prompter& prompter);

} // namespace gpuci::remote
