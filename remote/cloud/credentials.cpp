#include "remote/cloud/credentials.h"

#include <QMap>
#include <QStringList>

namespace gpuci::remote {
namespace {

/// Python gpuci's name, then the vendor's own where that differs.
const QMap<QString, QStringList> variables{
    {"runpod", {"RUNPOD_API_KEY"}}, {"lambdalabs", {"LAMBDA_API_KEY"}}, {"vastai", {"VASTAI_API_KEY", "VAST_API_KEY"}}};

} // namespace

QString keyVariable(const QString& provider)
{
    return variables.value(provider).value(0);
}

QString apiKey(const QString& provider)
{
    for (const QString& variable : variables.value(provider))
        if (QString key = qEnvironmentVariable(qPrintable(variable)).trimmed(); !key.isEmpty())
            return key;
    return {};
}

} // namespace gpuci::remote
