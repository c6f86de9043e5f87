#pragma once

#include "remote/text.h"

#include <QStringList>
#include <stdexcept>

namespace gpuci {

/// Where the user wrote something: a file and line, or a command-line flag.
struct Location {
    QString file;
    int line = 0;

    QString describe(const QString& message) const
    {
        if (file.isEmpty())
            return message;
        return line > 0 ? text("{}:{}: {}", file, line, message) : text("{}: {}", file, message);
    }
};

/// Something the user must mend. The message names the place and the fix.
class InputError : public std::runtime_error {
public:
    explicit InputError(const QString& message)
        : std::runtime_error(message.toStdString())
    {
    }

    InputError(const Location& where, const QString& message)
        : InputError(where.describe(message))
    {
    }
};

/// " Did you mean X?" for the closest of `known`, or "" if none is close.
QString suggestion(const QString& written, const QStringList& known);

/// The whole file. Throws InputError if it cannot be read or is larger than `limitMebibytes`.
QByteArray readInputFile(const QString& path, qint64 limitMebibytes);

/// Replaces the file in one step, or throws InputError and leaves it as it was.
void writeFile(const QString& path, const QByteArray& content);

} // namespace gpuci
