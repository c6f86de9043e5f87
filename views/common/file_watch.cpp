#include "views/common/file_watch.h"

namespace gpuci::views {

FileWatch::FileWatch()
{
    m_timer.start(std::chrono::milliseconds(200));
    connect(&m_timer, &QTimer::timeout, this, [this] {
        if (!m_watcher.poll().isEmpty())
            Q_EMIT changed();
    });
}

void FileWatch::follow(const QString& path)
{
    m_watcher = {};
    m_watcher.add(path);
}

} // namespace gpuci::views
