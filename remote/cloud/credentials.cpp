#include "remote/cloud/credentials.h"

#include "remote/text.h"

#include <QDir>
#include <QMap>
#include <QStandardPaths>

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

QString missingCredentials(const QString& provider)
{
    if (variables.contains(provider))
        return apiKey(provider).isEmpty() ? text("{} needs an API key. Set {}.", provider, keyVariable(provider)) : "";
    if (QStandardPaths::findExecutable("brev").isEmpty())
        return "brev needs the Brev CLI. Install it, and run \"brev login\".";
    // Logged out, the CLI would start a login of its own.
    return QDir::home().exists(".brev/credentials.json") ? "" : "the Brev CLI is logged out. Run \"brev login\".";
}

} // namespace gpuci::remote
