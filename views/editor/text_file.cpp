#include "views/editor/text_file.h"

#include "core/project/document.h"

#include <QFileInfo>

namespace gpuci::views {
namespace {

QByteArray read(const QString& path)
{
    return readInputFile(path, documentLimitMebibytes);
}

/// Any bytes survive a trip through Latin-1.
QStringConverter::Encoding encodingOf(const QByteArray& bytes)
{
    return QStringConverter::encodingForData(bytes).value_or(bytes.isValidUtf8() ? QStringConverter::Utf8 : QStringConverter::Latin1);
}

} // namespace

TextFile::TextFile(QString path)
    : m_path(std::move(path))
    , m_bytes(read(m_path))
    , m_encoding(encodingOf(m_bytes))
{
    if (content().contains(QChar::Null))
        throw InputError({m_path}, "it is not a text file");
}

QString TextFile::content() const
{
    return QString(QStringDecoder(m_encoding).decode(m_bytes)).replace("\r\n", "\n");
}

bool TextFile::changedOutside() const
{
    return QFileInfo::exists(m_path) && read(m_path) != m_bytes;
}

QByteArray TextFile::encoded(const QString& words) const
{
    const QString before = QStringDecoder(m_encoding).decode(m_bytes);
    const QString lines = 2 * before.count("\r\n") > before.count('\n') ? QString(words).replace('\n', "\r\n") : words;
    const bool marked = QStringConverter::encodingForData(m_bytes).has_value();
    QStringEncoder encoder(m_encoding, marked ? QStringConverter::Flag::WriteBom : QStringConverter::Flag::Default);
    const QByteArray bytes = encoder.encode(lines);
    return encoder.hasError() ? lines.toUtf8() : bytes;
}

void TextFile::save(const QString& words)
{
    if (changedOutside())
        throw InputError({m_path}, "another program has changed it");
    const QByteArray bytes = encoded(words);
    writeFile(m_path, bytes);
    m_bytes = bytes;
    m_encoding = encodingOf(bytes);
}

QString TextFile::saveOver(const QString& words)
{
    QString copy = m_path + ".orig";
    for (int number = 2; QFileInfo::exists(copy); ++number)
        copy = text("{}.{}.orig", m_path, number);
    const TextFile theirs(m_path);
    if (!QFile::copy(m_path, copy))
        throw InputError({copy}, "cannot write it");
    *this = theirs;
    save(words);
    return copy;
}

} // namespace gpuci::views
