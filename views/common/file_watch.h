#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

namespace gpuci::views {

/// Tells when one file is written, replaced, made or deleted.
class FileWatch : public QObject {
    Q_OBJECT

public:
    FileWatch();

    void follow(const QString& path);

Q_SIGNALS:
    void changed();

private:
    void look();

    QString m_path;
    QString m_stamp;
    QFileSystemWatcher m_watcher;
    QTimer m_quiet;
};

} // namespace gpuci::views
