#include "app/terminal/terminal_prompter.h"

#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "remote/host.h"
#include "remote/text.h"
#include "remote/tool.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace gpuci {
namespace {

QString askpassProgram()
{
    return QStringList{"force", "prefer"}.contains(qEnvironmentVariable("SSH_ASKPASS_REQUIRE")) ? qEnvironmentVariable("SSH_ASKPASS")
                                                                                                : QString();
}

std::optional<QString> askProgram(const QString& question)
{
    const remote::ToolOutput answer = remote::runTool(askpassProgram(), {question});
    return answer.succeeded ? std::optional(QString::fromUtf8(answer.output).section('\n', 0, 0)) : std::nullopt;
}

std::optional<QString> askTerminal(const QString& question)
{
    termios usual{};
    tcgetattr(STDIN_FILENO, &usual);
    termios silent = usual;
    silent.c_lflag &= ~static_cast<tcflag_t>(ECHO);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &silent);
    console::note(question);

    const console::Exclusive exclusive;
    pollfd input{STDIN_FILENO, POLLIN, 0};
    while (!interruption().stop_requested() && poll(&input, 1, remote::waitSlice.count()) <= 0) { }
    QByteArray line(4096, '\0');
    const ssize_t count = interruption().stop_requested() ? 0 : read(STDIN_FILENO, line.data(), static_cast<size_t>(line.size()));
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return count > 1 ? std::optional(QString::fromUtf8(line.first(count - 1))) : std::nullopt;
}

} // namespace

bool TerminalPrompter::canAsk() const
{
    return !askpassProgram().isEmpty() || (isatty(STDIN_FILENO) == 1 && isatty(STDERR_FILENO) == 1);
}

std::optional<QString> TerminalPrompter::secret(const QString& question)
{
    const std::scoped_lock lock(m_mutex);
    if (m_passphrases.contains(question))
        return m_passphrases[question];
    if (!canAsk())
        return std::nullopt;
    auto answer = askpassProgram().isEmpty() ? askTerminal(question) : askProgram(question);
    if (answer && question.startsWith("Passphrase for"))
        m_passphrases[QString(question).remove(", again")] = *answer;
    return answer;
}

bool TerminalPrompter::approve(const remote::Quote& quote)
{
    console::note(text("{}: renting {}", quote.target, quote.describe()));
    return true;
}

} // namespace gpuci
