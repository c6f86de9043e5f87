#pragma once

#include "remote/http.h"
#include "tests/support/relay.h"

#include <functional>
#include <mutex>
#include <optional>

namespace gpuci::testing {

/// An HTTP server on loopback, with a thread of its own. It serves one request at a time.
class HttpServer {
public:
    /// A request's url is whole, and its header names are in lower case. With no reply, the server hangs up.
    using Handler = std::function<std::optional<remote::HttpReply>(const remote::HttpRequest&)>;

    /// Declare the server after all that the handler uses, so that it stops first.
    explicit HttpServer(Handler handler);

    int port() const { return m_port.number; }
    /// "http://127.0.0.1:PORT"
    QString url() const;
    /// All that arrived so far.
    std::vector<remote::HttpRequest> requests() const;

private:
    void serve(remote::Stream& client, const std::stop_token& stop);

    Handler m_handler;
    LoopbackPort m_port;
    mutable std::mutex m_mutex;
    std::vector<remote::HttpRequest> m_requests;
    std::jthread m_thread;
};

} // namespace gpuci::testing
