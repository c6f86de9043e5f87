#include "core/text/file_watcher.h"

#include <QFileInfo>

namespace gpuci {
namespace {

constexpr std::chrono::milliseconds shortestInterval{10};
constexpr std::chrono::microseconds intervalForEachFile{200};

std::pair<QDateTime, qint64> stampOf(const QString& path)
{
    const QFileInfo file(path);
    return {file.lastModified(), file.size()};
}

} // namespace

void FileWatcher::add(const QString& path)
{
    if (!path.isEmpty())
        m_stamps.try_emplace(path, stampOf(path));
}

QStringList FileWatcher::poll()
{
    const qsizetype before = m_changed.size();
    for (auto& [path, stamp] : m_stamps)
        if (const auto now = stampOf(path); std::exchange(stamp, now) != now)
            m_changed << path;
    return m_changed.size() == before ? std::exchange(m_changed, {}) : QStringList();
}

std::chrono::microseconds FileWatcher::interval() const
{
    return shortestInterval + (intervalForEachFile * std::min<qint64>(std::ssize(m_stamps), 2000));
}

} // namespace gpuci
