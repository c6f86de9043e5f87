#pragma once

#include "remote/ssh/prompter.h"

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

class QDialog;
class QWidget;

namespace gpuci::views {

/// What a window's prompters share, so that one question shows at a time.
struct Questions {
    explicit Questions(QWidget* parent)
        : window(parent)
    {
    }

    QWidget* window;
    std::timed_mutex turn;
    std::map<QString, QString> passphrases; ///< In memory only, so that many hosts with one key ask once.
};

/// Asks in dialogs, for work on another thread. Stopping that work closes its dialog.
class DialogPrompter : public remote::Prompter {
public:
    /// `Never` is for work that the user did not start, which must not interrupt them.
    enum class Asking { Allowed, Never };

    DialogPrompter(std::shared_ptr<Questions> questions, std::stop_token stop, Asking asking = Asking::Allowed);

    bool canAsk() const override;
    bool trust(const remote::UnknownHostKey& key) override;
    std::optional<QString> secret(const QString& question) override;
    bool approve(const remote::Quote& quote) override;

    /// Whether a question was held back or declined.
    bool leftUnanswered() const { return m_unanswered; }

private:
    std::unique_lock<std::timed_mutex> awaitTurn() const;
    std::optional<QString> ask(const std::function<QDialog*(QWidget*)>& makeDialog);

    std::shared_ptr<Questions> m_questions;
    std::stop_token m_stop;
    Asking m_asking;
    mutable std::atomic<bool> m_unanswered = false;
};

} // namespace gpuci::views
