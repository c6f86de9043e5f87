#include "remote/shell.h"

#include <QRegularExpression>

namespace gpuci::remote {

QString quote(const QString& word)
{
    return '\'' + QString(word).replace('\'', R"('\'')") + '\'';
}

QString quote(const QStringList& words)
{
    QStringList quoted;
    for (const QString& word : words)
        quoted << quote(word);
    return quoted.join(' ');
}

bool isVariableName(const QString& name)
{
    static const QRegularExpression pattern(QRegularExpression::anchoredPattern("[A-Za-z_][A-Za-z0-9_]*"));
    return pattern.match(name).hasMatch();
}

QString exports(const std::vector<Variable>& variables)
{
    QString lines;
    for (const auto& [name, value] : variables)
        lines += "export " + quote(name + '=' + value) + '\n';
    return lines;
}

} // namespace gpuci::remote
