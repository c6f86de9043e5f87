#pragma once

#include "remote/ssh/prompter.h"

#include <map>
#include <mutex>

namespace gpuci {

/// Asks for secrets on the terminal, or through SSH_ASKPASS where SSH_ASKPASS_REQUIRE says so.
/// With neither it never waits. It never trusts an unknown host: that takes a flag.
class TerminalPrompter : public remote::Prompter {
public:
    bool canAsk() const override;
    std::optional<QString> secret(const QString& question) override;
    /// Shows the price. The project file has already set its limit.
    bool approve(const remote::Quote& quote) override;

private:
    std::mutex m_mutex;
    std::map<QString, QString> m_passphrases; ///< So that many hosts with one key ask once.
};

} // namespace gpuci
