#pragma once

#include <QByteArray>
#include <QString>
#include <functional>
#include <vector>

namespace gpuci::remote {

/// A file to send: in memory or, if `diskPath` is set, read as it is sent.
struct File {
    QString path; ///< Relative, with no "..".
    QByteArray content;
    QString diskPath = {};
    bool executable = false;
    qint64 order = 0; ///< On the host, a file with a higher number is the newer one.

    qint64 size() const;
    /// Hands over the content a piece at a time.
    void read(const std::function<void(const QByteArray&)>& take) const;
};

/// Files that a host keeps in its cache under a name that follows from their content.
class FileBundle {
public:
    explicit FileBundle(std::vector<File> files);

    const QString& name() const { return m_name; }
    /// Unlike the name, it leaves out the files' order.
    const QString& hash() const { return m_hash; }
    const std::vector<File>& files() const { return m_files; }
    qint64 size() const;

private:
    std::vector<File> m_files;
    QString m_hash;
    QString m_name;
};

/// Enough of a SHA-256 to name things by.
QString contentHash(const QByteArray& content);

/// Hands over a tar archive of the files a piece at a time.
void writeTar(const std::vector<File>& files, const std::function<void(const QByteArray&)>& take);

} // namespace gpuci::remote
