#include "core/executor/fetched.h"

#include "core/executor/case_run.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// Readable, fit for any file system, and different for different names.
QString folderName(const QString& name)
{
    static const QRegularExpression awkward(R"([^\w.=+-]|^\.)");
    const QString plain = QString(name).replace(awkward, "_").left(100);
    return plain == QString(name).replace(' ', '_') ? plain : plain + '-' + remote::contentHash(name.toUtf8()).left(8);
}

} // namespace

bool staysInFolder(const QString& path)
{
    return !QStringList{"", ".", "~"}.contains(QDir::cleanPath(path).section('/', 0, 0)) && !path.split('/').contains("..");
}

QDir artifactFolder(const CaseRun& run, const Settings& settings)
{
    const QDir root(settings.artifacts.isEmpty() ? run.snapshot->project.folder.filePath(".gpuci/artifacts") : settings.artifacts);
    if (settings.artifacts.isEmpty())
        Fetched(root.path()).add(".gitignore", "*\n");
    return root.filePath(folderName(run.result.target) + '/' + folderName(run.result.label()));
}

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
    if (!staysInFolder(path))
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
