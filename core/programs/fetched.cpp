#include "core/programs/fetched.h"

#include "core/project/program.h"

namespace gpuci {

Fetched::Fetched(const QString& folder)
    : m_folder(folder)
{
}

void Fetched::add(const QString& path, const QByteArray& piece)
{
    if (path != m_current)
        open(path);
    if (m_file.isOpen() && m_file.write(piece) != piece.size())
        close();
}

QStringList Fetched::finish()
{
    close();
    m_current.clear();
    m_written.removeDuplicates();
    return m_written;
}

void Fetched::open(const QString& path)
{
    close();
    m_current = path;
    m_file.setFileName(QDir::cleanPath(m_folder.absoluteFilePath(path)));
    if (!isInside(path, {}))
        m_problems << text("the host sent {}, which lies outside the program's folder", path);
    else if (!QDir().mkpath(QFileInfo(m_file).path()) || !m_file.open(QIODevice::WriteOnly))
        m_problems << text("cannot write {}", m_file.fileName());
}

void Fetched::close()
{
    if (!m_file.isOpen())
        return;
    if (m_file.error() == QFile::NoError && m_file.flush())
        m_written << m_file.fileName();
    else
        m_problems << text("cannot write {} ({})", m_file.fileName(), m_file.errorString());
    m_file.close();
}

} // namespace gpuci
