#pragma once

#include "core/text/file_watcher.h"

#include <QTimer>

namespace gpuci::views {

/// A FileWatcher for one file, driven by the event loop.
class FileWatch : public QObject {
    Q_OBJECT

public:
    FileWatch();

    void follow(const QString& path);

Q_SIGNALS:
    void changed();

private:
    FileWatcher m_watcher;
    QTimer m_timer;
};

} // namespace gpuci::views
