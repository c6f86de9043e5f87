#include "core/host/strict_shell.h"

#include "core/project/shell_script.h"
#include "remote/text.h"

#include <QRegularExpression>
#include <map>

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

/// For these a status is an answer, and no failure.
bool isQuestion(const ShellCommand& command)
{
    static const QRegularExpression question(
        R"(^(\[|test|[efp]?grep|command|which|type|hash|let|expr|cmp -s|diff -q|pkg-config --(exists|atleast\S+)) )");
    return (command.words.join(' ') + ' ').contains(question);
}

bool needsWatching(const ShellCommand& command)
{
    // These would act on the watching function instead of the script, or cannot fail.
    static const QStringList builtIn{":", ".", "source", "break", "continue", "eval", "exec", "export", "local", "readonly", "return",
        "set", "shift", "trap", "unset", "wait", "read", "time", "echo", "printf", "true"};
    return command.status == ShellCommand::Status::Lost && !command.words.isEmpty() && !isQuestion(command)
        && !builtIn.contains(command.words.first());
}

} // namespace

QString strictScript(const QString& script)
{
    std::multimap<qsizetype, QString, std::greater<>> insertions;
    for (const ShellCommand& command : simpleCommands(script)) {
        if (stopsReadingEarly(command) || needsWatching(command))
            insertions.emplace(command.start, text("gpuci_{} {} ", stopsReadingEarly(command) ? "read" : "watch", command.pipeline));
        // In n=$(grep -c x log), `set -e` would take the answer "none" for a failure.
        if (command.words.isEmpty() && command.status == ShellCommand::Status::Checked && command.pipeline == 0
            && command.assignments.join(' ').contains("$(") && !QStringView(script).sliced(command.end).trimmed().isEmpty())
            insertions.emplace(command.end, R"( || [ ! -s "$GPUCI_FAILED" ])");
    }
    QString watched = script;
    for (const auto& [place, words] : insertions)
        watched.insert(place, words);
    return QString(watched == script ? "" : watchFunctions) + "set -e; " + watched;
}

} // namespace gpuci
