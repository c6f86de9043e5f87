#pragma once

#include <QDateTime>
#include <QStringList>
#include <chrono>
#include <map>

namespace gpuci {

/// Notices when files are written, replaced, made or deleted. It compares times and sizes, which also works for
/// editors that save by renaming, and on network drives.
class FileWatcher {
public:
    void add(const QString& path);
    /// Call it every interval(). A save can be several writes, so it gives the changed paths once an interval has passed without any.
    QStringList poll();
    std::chrono::microseconds interval() const;

private:
    std::map<QString, std::pair<QDateTime, qint64>> m_stamps;
    QStringList m_changed;
};

} // namespace gpuci
