#include "remote/cloud/marker.h"

#include "remote/text.h"

#include <QCryptographicHash>
#include <QRandomGenerator>
#include <QRegularExpression>

namespace gpuci::remote {
namespace {

constexpr int runDigits = 12;

QString signedName(const QString& name)
{
    return name + '-' + digest("gpuci-app " + name, 8);
}

} // namespace

Marker Marker::make(const QString& runId, const QDateTime& expires)
{
    return parse(signedName(text("gpuci-{}-{}-{}-{:08x}", digest(runId, runDigits), QDateTime::currentSecsSinceEpoch(),
                     expires.toSecsSinceEpoch(), QRandomGenerator::system()->generate())))
        .value();
}

std::optional<Marker> Marker::parse(const QString& name)
{
    static const QRegularExpression form(R"(^(gpuci-([0-9a-f]+)-(\d{1,11})-(\d{1,11})-[0-9a-f]+)-)");
    const QRegularExpressionMatch match = form.match(name);
    if (!match.hasMatch() || signedName(match.captured(1)) != name)
        return std::nullopt;
    const auto time = [&](int group) { return QDateTime::fromSecsSinceEpoch(match.captured(group).toLongLong()); };
    return Marker{name, match.captured(2), time(3), time(4)};
}

bool Marker::isOfRun(const QString& runId) const
{
    return !runId.isEmpty() && run == digest(runId, runDigits);
}

QString runIdFromEnvironment()
{
    return qEnvironmentVariable("GPUCI_RUN_ID");
}

QString digest(const QString& value, int digits)
{
    return QString::fromLatin1(QCryptographicHash::hash(value.toUtf8(), QCryptographicHash::Sha256).toHex().left(digits));
}

} // namespace gpuci::remote
