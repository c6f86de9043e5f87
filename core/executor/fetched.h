#pragma once

#include <QDir>
#include <QFile>

namespace gpuci {

struct Settings;
struct CaseRun;

/// Whether a relative path names something inside the folder that it leads from.
bool staysInFolder(const QString& path);

/// Where the files that a case brings back from its host go.
QDir artifactFolder(const CaseRun& run, const Settings& settings);

/// Writes the files that a host sends into a folder here, and nowhere else, whatever it calls them.
class Fetched {
public:
    explicit Fetched(const QString& folder);

    /// The pieces of one file come in a row. An empty piece makes an empty file.
    void add(const QString& path, const QByteArray& piece);
    /// Closes the last file, and gives the paths of all.
    QStringList finish();

    const QStringList& problems() const { return m_problems; }

private:
    void open(const QString& path);
    void close();

    QDir m_folder;
    QString m_current;
    QFile m_file;
    QStringList m_written;
    QStringList m_problems;
};

} // namespace gpuci
