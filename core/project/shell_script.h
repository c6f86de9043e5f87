#pragma once

#include <QStringList>
#include <vector>

namespace gpuci {

/// A simple command in a user's sh script.
struct ShellCommand {
    /// What becomes of its exit status under `set -e`. Where several apply, the later one holds.
    enum class Status {
        Checked,
        Lost, ///< Left of a pipe or of &&, in $(...), or in a job that `wait` waits for.
        Handled, ///< The script tests it, with if, while, ! or ||.
    };

    QStringList assignments; ///< NAME=VALUE, before its name.
    QStringList words; ///< Without their quotes, and with nothing expanded.
    qsizetype start = 0; ///< Of its name in the script.
    qsizetype end = 0;
    Status status = Status::Checked;
    bool readsPipe = false;
    size_t pipeline = 0; ///< The same for all commands of one pipeline; 0 outside any.
};

/// All of them, however deeply nested. None if the script is not POSIX sh.
std::vector<ShellCommand> simpleCommands(const QString& script);

/// The script with `$variable` in place of the text from `start` to `end`, quoted as that place needs.
QString withVariable(QString script, qsizetype start, qsizetype end, const QString& variable);

} // namespace gpuci
