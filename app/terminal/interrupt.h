#pragma once

#include <stop_token>

namespace gpuci {

/// From the first call on, Ctrl-C, SIGTERM and SIGHUP request this stop. A second one ends the program at once.
std::stop_token interruption();

} // namespace gpuci
