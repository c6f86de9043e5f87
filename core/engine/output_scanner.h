#pragma once

#include <QStringList>

namespace gpuci {

/// Looks through a program's output as it arrives, however long, and keeps only its end.
class OutputScanner {
public:
    explicit OutputScanner(QStringList wanted = {})
        : m_missing(std::move(wanted))
    {
    }

    void add(const QByteArray& piece)
    {
        m_tail += piece;
        if (m_tail.size() < 2 * keptBytes)
            return;
        m_missing = missing();
        m_tail = m_tail.last(keptBytes);
    }

    /// The wanted texts that have not appeared.
    QStringList missing() const
    {
        QStringList still = m_missing;
        still.removeIf([this](const QString& wanted) { return m_tail.contains(wanted.toUtf8()); });
        return still;
    }

    QString lastLines() const { return QString::fromUtf8(m_tail.right(keptBytes / 4)).trimmed().section('\n', -100); }

private:
    static constexpr qsizetype keptBytes = 1 << 16;

    QStringList m_missing;
    QByteArray m_tail;
};

} // namespace gpuci
