#include "views/common/file_watch.h"

#include "remote/text.h"

#include <QDateTime>
#include <QFileInfo>

namespace gpuci::views {

FileWatch::FileWatch()
{
    // A save can be several writes, or a rename that only the folder notices.
    m_quiet.setSingleShot(true);
    m_quiet.setInterval(100);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_quiet, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_quiet, qOverload<>(&QTimer::start));
    connect(&m_quiet, &QTimer::timeout, this, [this] {
        const QString before = m_stamp;
        look();
        if (m_stamp != before)
            Q_EMIT changed();
    });
}

void FileWatch::follow(const QString& path)
{
    m_path = path;
    for (const QString& watched : m_watcher.files() + m_watcher.directories())
        m_watcher.removePath(watched);
    look();
}

void FileWatch::look()
{
    const QFileInfo file(m_path);
    for (const QString& path : {m_path, file.path()})
        if (QFileInfo::exists(path))
            m_watcher.addPath(path);
    m_stamp = file.exists() ? text("{} {}", file.lastModified().toMSecsSinceEpoch(), file.size()) : QString();
}

} // namespace gpuci::views
