#pragma once

// What keeps names and logs from being anything but text.

#include <QString>

namespace gpuci::report {

/// Without colour codes, control characters but tab and line feed, and invisible characters such as those that reverse text.
QString printable(const QString& text);
/// Printable, on one line, and cut to `most` characters.
QString oneLine(const QString& text, qsizetype most = 300);
/// Printable, and if need be without its middle: compilers say what matters first, and programs last.
QString excerpt(const QString& log, qsizetype most);

/// GitHub's runner obeys a line that starts with "::", and "##[" anywhere. This puts a space into both.
QString withoutWorkflowCommands(QString text);

/// Printable, for an element or a quoted attribute of HTML or XML.
QString escapeMarkup(const QString& text);
/// The same HTML or XML, spelled so that it holds no workflow command.
QByteArray inertMarkup(QString markup);
/// The same JSON, spelled so that it holds no workflow command.
QByteArray inertJson(QByteArray json);

} // namespace gpuci::report
