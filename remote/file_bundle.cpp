#include "remote/file_bundle.h"

#include "remote/error.h"
#include "remote/text.h"

#include <QCryptographicHash>
#include <QFile>
#include <QFileInfo>
#include <archive.h>
#include <archive_entry.h>
#include <memory>

namespace gpuci::remote {
namespace {

constexpr qint64 pieceBytes = 1 << 20;
constexpr time_t fixedTime = 946'684'800; // tar warns about the epoch, and about the future

QString shortened(const QByteArray& digest)
{
    return QString::fromLatin1(digest.left(12).toHex());
}

} // namespace

qint64 File::size() const
{
    return diskPath.isEmpty() ? content.size() : QFileInfo(diskPath).size();
}

void File::read(const std::function<void(const QByteArray&)>& take) const
{
    if (diskPath.isEmpty()) {
        take(content);
        return;
    }
    QFile file(diskPath);
    if (file.open(QIODevice::ReadOnly))
        while (!file.atEnd() && file.error() == QFile::NoError)
            take(file.read(pieceBytes));
    if (file.error() != QFile::NoError)
        throw Error(Step::Folder, text("cannot read {}: {}", diskPath, file.errorString()));
}

FileBundle::FileBundle(std::vector<File> files)
    : m_files(std::move(files))
{
    std::ranges::sort(m_files, {}, &File::path);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    QByteArray order;
    for (const File& file : m_files) {
        order += QByteArray::number(file.order) + ' ';
        hash.addData(text("{}\n{} {}\n", file.path, file.executable, file.size()).toUtf8());
        file.read([&](const QByteArray& piece) { hash.addData(piece); });
    }
    m_hash = shortened(hash.result());
    m_name = "files-" + (std::ranges::any_of(m_files, &File::order) ? contentHash(hash.result() + order) : m_hash);
}

qint64 FileBundle::size() const
{
    qint64 bytes = 0;
    for (const File& file : m_files)
        bytes += file.size();
    return bytes;
}

QString contentHash(const QByteArray& content)
{
    return shortened(QCryptographicHash::hash(content, QCryptographicHash::Sha256));
}

void writeTar(const std::vector<File>& files, const std::function<void(const QByteArray&)>& take)
{
    QByteArray pending; // `take` may throw, so it is never called from inside libarchive
    const std::unique_ptr<archive, decltype(&archive_write_free)> tar(archive_write_new(), archive_write_free);
    archive_write_set_format_gnutar(tar.get());
    archive_write_set_bytes_in_last_block(tar.get(), 512);
    const auto append = [](archive*, void* out, const void* bytes, size_t size) {
        static_cast<QByteArray*>(out)->append(static_cast<const char*>(bytes), static_cast<qsizetype>(size));
        return static_cast<la_ssize_t>(size);
    };
    archive_write_open(tar.get(), &pending, nullptr, append, nullptr);

    for (const File& file : files) {
        const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), qUtf8Printable(file.path));
        archive_entry_set_mode(entry.get(), AE_IFREG | (file.executable ? 0700 : 0600));
        archive_entry_set_size(entry.get(), file.size());
        archive_entry_set_mtime(entry.get(), fixedTime + file.order, 0);
        if (archive_write_header(tar.get(), entry.get()) < ARCHIVE_WARN)
            throw Error(Step::Folder, text("cannot pack {}: {}", file.path, archive_error_string(tar.get())));
        file.read([&](const QByteArray& piece) {
            archive_write_data(tar.get(), piece.constData(), static_cast<size_t>(piece.size()));
            if (pending.size() >= pieceBytes)
                take(std::exchange(pending, {}));
        });
    }
    archive_write_close(tar.get());
    take(pending);
}

} // namespace gpuci::remote
