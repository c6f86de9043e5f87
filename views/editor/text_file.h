#pragma once

#include <QStringConverter>

namespace gpuci::views {

/// A file as it was when last read or written. It is saved with its own encoding, mark and line ends.
/// All that touches the disk throws InputError.
class TextFile {
public:
    explicit TextFile(QString path);

    const QString& path() const { return m_path; }
    /// With \n for line ends.
    QString content() const;
    bool changedOutside() const;

    /// Refuses if the file was changed outside.
    void save(const QString& words);
    /// Keeps what is on the disk under another name, which it returns, and then saves.
    QString saveOver(const QString& words);

private:
    QByteArray encoded(const QString& words) const;

    QString m_path;
    QByteArray m_bytes;
    QStringConverter::Encoding m_encoding;
};

} // namespace gpuci::views
