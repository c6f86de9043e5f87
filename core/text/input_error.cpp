#include "core/text/input_error.h"

#include <QDir>
#include <QSaveFile>
#include <numeric>

namespace gpuci {
namespace {

qsizetype editDistance(const QString& a, const QString& b)
{
    std::vector<qsizetype> row(static_cast<size_t>(b.size()) + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const QChar letter : a) {
        qsizetype diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j) {
            const qsizetype replaced = diagonal + (letter == b[static_cast<qsizetype>(j) - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

} // namespace

QString suggestion(const QString& written, const QStringList& known)
{
    QString closest;
    qsizetype best = std::min(written.size(), 3 + (written.size() / 6));
    for (const QString& candidate : known) {
        if (const qsizetype distance = editDistance(written.toLower(), candidate.toLower()); distance < best) {
            best = distance;
            closest = candidate;
        }
    }
    for (const QString& candidate : known)
        if (closest.isEmpty() && written.size() >= 3 && candidate.startsWith(written + '-', Qt::CaseInsensitive))
            closest = candidate;
    return closest.isEmpty() ? QString() : text(" Did you mean \"{}\"?", closest);
}

QByteArray readInputFile(const QString& path, qint64 limitMebibytes)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throw InputError({path}, text("cannot read it ({})", file.errorString()));
    if (file.size() > limitMebibytes << 20)
        throw InputError({path}, text("it is larger than the limit of {} MiB", limitMebibytes));
    return file.readAll();
}

void writeFile(const QString& path, const QByteArray& content)
{
    QDir().mkpath(QFileInfo(path).path());
    // A device or a pipe, such as /dev/stdout, must not be replaced.
    const bool special = QFileInfo::exists(path) && !QFileInfo(path).isFile();
    QFile direct(path);
    QSaveFile whole(path);
    whole.setDirectWriteFallback(true); // for a file in a folder that is not ours
    QFileDevice& file = special ? static_cast<QFileDevice&>(direct) : whole;
    if (!file.open(QIODevice::WriteOnly))
        throw InputError({path}, text("cannot write it ({})", file.errorString()));
    // After a short write, Qt's own message is "Unknown error".
    errno = 0;
    if (file.write(content) != content.size() || !file.flush() || !(special || whole.commit()))
        throw InputError({path}, text("cannot write it ({})", errno != 0 ? qt_error_string(errno) : file.errorString()));
}

} // namespace gpuci
