#pragma once

#include "remote/shell.h"

namespace gpuci::remote {

/// A command that takes its script from the first line of its input, and leaves the rest of the input
/// to that script. It means the same to sh, tcsh and fish.
inline constexpr auto readAndRun = R"(exec sh -c 'IFS= read -r supervisor; eval "$supervisor"')";

/// Any script as the one line that readAndRun takes.
QByteArray oneLine(QString script);

/// These files of scripts/, joined, without their comments.
QString bundledScripts(std::initializer_list<const char*> names);

/// 16 hexadecimal digits that name one job on a host.
QString newId();

/// The variables whose names match `pattern`, a regular expression.
std::vector<Variable> variablesMatching(std::vector<Variable> variables, const QString& pattern);

} // namespace gpuci::remote
