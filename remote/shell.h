#pragma once

#include <QStringList>
#include <vector>

namespace gpuci::remote {

struct Variable {
    QString name;
    QString value;

    bool operator==(const Variable&) const = default;
};

/// One word for a POSIX shell, whatever `word` holds.
QString quote(const QString& word);
QString quote(const QStringList& words);

bool isVariableName(const QString& name);
/// A line of sh for each variable. The values stay data.
QString exports(const std::vector<Variable>& variables);

} // namespace gpuci::remote
