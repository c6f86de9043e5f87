#include "core/programs/settings/program_spec.h"

#include "core/executor/fetched.h"
#include <QDir>

namespace gpuci {

QStringList MetricSpec::parameters() const
{
    QStringList names = pattern ? pattern->namedCaptureGroups() : QStringList();
    names.removeIf([](const QString& name) { return name.isEmpty() || name == "value" || name == "unit"; });
    return names;
}

QString fillIn(const QString& path, const Parameters& parameters)
{
    static const QRegularExpression mention(R"(\$(?|\{(\w+)\}|(\w+)))");
    QString filled;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& match : mention.globalMatch(path)) {
        if (const QString* value = findParameter(parameters, match.captured(1))) {
            filled += path.sliced(copied, match.capturedStart() - copied) + *value;
            copied = match.capturedEnd();
        }
    }
    return filled + path.sliced(copied);
}

bool isInside(const QString& path, const BuildSpec& build)
{
    const QString clean = QDir::cleanPath(path);
    return staysInFolder(path)
        && std::ranges::none_of(build.data, [&](const Parameter& link) { return (clean + '/').startsWith(link.name + '/'); });
}

} // namespace gpuci
