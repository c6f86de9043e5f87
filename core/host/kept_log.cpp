#include "core/host/kept_log.h"

#include "remote/text.h"

namespace gpuci {
namespace {

constexpr qsizetype shownBytes = 1 << 15;
constexpr int shownLines = 100;

} // namespace

void KeptLog::add(const QByteArray& piece)
{
    m_bytes += piece.size();
    const qsizetype room = std::min(keptBytes - m_head.size(), piece.size());
    m_head.append(piece.constData(), room);
    m_tail.append(piece.constData() + room, piece.size() - room);
    if (m_tail.size() > 2 * keptBytes)
        m_tail = m_tail.last(keptBytes);
}

QByteArray KeptLog::content() const
{
    const qint64 leftOut = m_bytes - (2 * keptBytes);
    return m_head + (leftOut > 0 ? text("\n[{} bytes left out]\n", leftOut).toUtf8() : QByteArray()) + m_tail.right(keptBytes);
}

QByteArray KeptLog::ending() const
{
    return (m_head.right(shownBytes) + m_tail.right(shownBytes)).right(shownBytes).trimmed();
}

QString KeptLog::lastLines() const
{
    return QString::fromUtf8(ending()).replace("\r\n", "\n").section('\n', -shownLines);
}

bool KeptLog::isLong() const
{
    return m_bytes > shownBytes || ending().count('\n') >= shownLines;
}

QString withLog(const QString& message, const QString& lastLines)
{
    if (lastLines.isEmpty())
        return message;
    return text("{}{}\n{}", message, message.endsWith('.') || message.contains(": ") || message.contains('\n') ? "\nThe log ends:" : ":",
        lastLines);
}

} // namespace gpuci
