#pragma once

#include <QString>

namespace gpuci {

/// The first and last 8 MiB of what a process printed, however much that was.
class KeptLog {
public:
    static constexpr qsizetype keptBytes = 8 << 20;

    void add(const QByteArray& piece);

    /// With a line that says how much is left out between the two.
    QByteArray content() const;
    /// The last 100, or fewer if they are very long.
    QString lastLines() const;
    /// Whether it has more than lastLines() shows.
    bool isLong() const;

private:
    QByteArray ending() const;

    QByteArray m_head;
    QByteArray m_tail;
    qint64 m_bytes = 0;
};

/// The message, and beneath it the log's last lines.
QString withLog(const QString& message, const QString& lastLines);

} // namespace gpuci
