#include "core/programs/strict_shell.h"

#include "core/project/shell_script.h"
#include "remote/text.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

// Both take a pipeline's number and a command. A writer whose reader has left dies of SIGPIPE (141) or, like Python,
// exits 1 or 120. Those two are excused only if the reader did leave output unread.
constexpr auto watchFunctions = //
    R"(gpuci_note() { case $2:$- in 0:* | 141:*) ;; 1:*e* | 120:*e*) [ -e "$GPUCI_FAILED.$1" ] || echo "$2" >>"$GPUCI_FAILED" ;; )"
    R"(*e*) echo "$2" >>"$GPUCI_FAILED" ;; esac; return "$2"; }; )"
    R"(gpuci_run() { shift; "$@"; }; )"
    R"(gpuci_watch() { if [ "$2" = exit ]; then gpuci_note "$1" "${3-0}" || :; fi; gpuci_run "$@" || gpuci_note "$1" "$?"; }; )"
    R"(gpuci_read() { gpuci_run "$@" || return; if [ $(dd bs=1 count=1 2>/dev/null | wc -c) -gt 0 ]; then : >"$GPUCI_FAILED.$1"; fi; }; )";

bool stopsReadingEarly(const ShellCommand& command)
{
    static const QRegularExpression early("^(-[a-zA-Z]*[qm]|--quiet|--max-count)");
    const QString name = command.words.value(0).section('/', -1);
    return command.readsPipe && (name == "head" || (name == "grep" && command.words.indexOf(early) > 0));
}

bool needsWatching(const ShellCommand& command)
{
    // For these a status is an answer, and no failure.
    static const QStringList questions{"[", "test", "grep", "egrep", "fgrep", "pgrep", "command", "which", "type", "hash", "let", "expr"};
    // These would act on the watching function instead of the script, or cannot fail.
    static const QStringList builtIn{":", ".", "source", "break", "continue", "eval", "exec", "export", "local", "readonly", "return",
        "set", "shift", "trap", "unset", "wait", "read", "time", "echo", "printf", "true"};
    return command.status == ShellCommand::Status::Lost && !command.words.isEmpty() && !questions.contains(command.words.first())
        && !builtIn.contains(command.words.first());
}

} // namespace

QString strictScript(const QString& script)
{
    std::vector<ShellCommand> commands = simpleCommands(script);
    std::ranges::sort(commands, std::greater{}, &ShellCommand::start);
    QString watched = script;
    for (const ShellCommand& command : commands)
        if (stopsReadingEarly(command) || needsWatching(command))
            watched.insert(command.start, text("gpuci_{} {} ", stopsReadingEarly(command) ? "read" : "watch", command.pipeline));
    return QString(watched == script ? "" : watchFunctions) + "set -e; " + watched;
}

} // namespace gpuci
