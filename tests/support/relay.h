#pragma once

#include "remote/socket_stream.h"

#include <atomic>
#include <thread>

namespace gpuci::testing {

/// A port on 127.0.0.1 that is ours, and refuses connections until someone listens on the socket.
struct LoopbackPort {
    LoopbackPort();

    remote::Descriptor socket;
    int number = 0;
};

/// A network between two loopback ports, which can be slow, break, or go silent.
class Relay {
public:
    explicit Relay(int serverPort);

    int port() const { return m_port.number; }
    /// Closes the connections that are open. New ones work.
    void cut() { ++m_cuts; }

    std::atomic<int> roundTripMilliseconds = 0;
    std::atomic<bool> silent = false; ///< Nothing passes, not even the news that one end has closed.
    std::atomic<int> refusals = 0; ///< So many connections are closed at once, as sshd does past MaxStartups.
    std::atomic<int> connections = 0;
    std::atomic<qint64> bytesToServer = 0;

private:
    void serve(const std::stop_token& stop, int serverPort);

    LoopbackPort m_port;
    std::atomic<int> m_cuts = 0;
    std::jthread m_thread;
};

} // namespace gpuci::testing
