#include "remote/script.h"

#include "remote/text.h"

#include <QFile>
#include <QRandomGenerator>
#include <QRegularExpression>

namespace gpuci::remote {

QByteArray oneLine(QString script)
{
    return text("eval \"$(printf %b {})\"\n", quote(script.replace('\\', R"(\\)").replace('\n', R"(\n)"))).toUtf8();
}

QString bundledScripts(std::initializer_list<const char*> names)
{
    QString script;
    for (const char* name : names) {
        QFile file(text(":/remote/{}.sh", name));
        file.open(QIODevice::ReadOnly);
        while (!file.atEnd())
            if (const QByteArray line = file.readLine().trimmed(); !line.startsWith('#'))
                script += QString::fromUtf8(line) + '\n';
    }
    return script;
}

QString newId()
{
    return text("{:016x}", QRandomGenerator::system()->generate64());
}

std::vector<Variable> variablesMatching(std::vector<Variable> variables, const QString& pattern)
{
    const QRegularExpression wanted(pattern);
    std::erase_if(variables, [&](const Variable& variable) { return !variable.name.contains(wanted); });
    return variables;
}

} // namespace gpuci::remote
