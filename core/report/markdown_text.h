#pragma once

// Any text, as Markdown that shows it and does nothing else. A backslash stops markup, but not
// a mention, a reference, a link or an emoji. Only code does, so all that could be one becomes code.

#include "core/analysis/difference.h"
#include "core/report/table.h"

namespace gpuci::report::md {

/// All of it as code, on one line.
QString code(const QString& text);
/// Plain where a word is harmless, on one line. It must not start a line.
QString words(const QString& text, qsizetype most = 400);
/// A block of code, with its last line feed.
QString fenced(const QString& text, const char* language = "text");
/// As a unified difference, in a block that ends after about `most` characters.
QString diff(const Diff& diff, qsizetype most);

/// A coloured sign and a space, or nothing for a quiet tone.
QString sign(Tone tone);
QString tableHead(const Table& table);
QString tableRow(const Table& table, const std::vector<Cell>& cells);

} // namespace gpuci::report::md
