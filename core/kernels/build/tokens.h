#pragma once

#include <QStringList>

namespace gpuci {

/// The tokens of preprocessed C++. Only "::" and "==" join two marks; #pragma lines are dropped.
QStringList tokenize(QStringView source);

bool isIdentifier(const QString& token);

/// Tokens as a person would write them.
QString spell(const QStringList& tokens);

} // namespace gpuci
