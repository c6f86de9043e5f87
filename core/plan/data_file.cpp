#include "core/plan/data_file.h"

#include "kernels/harness/elements.h"

#include <QFile>
#include <QRegularExpression>
#include <QtEndian>

namespace gpuci {
namespace {

constexpr qint64 longestHeader = 1 << 16;

QByteArray startOf(const remote::File& file)
{
    QFile disk(file.diskPath);
    return !file.diskPath.isEmpty() && disk.open(QIODevice::ReadOnly) ? disk.read(longestHeader) : file.content.left(longestHeader);
}

} // namespace

DataLayout readLayout(const remote::File& file)
{
    const auto size = static_cast<quint64>(file.size());
    const QByteArray start = startOf(file);
    const Location where{file.path};
    if (!start.startsWith("\x93NUMPY") || start.size() < 12) {
        if (file.path.endsWith(".npy", Qt::CaseInsensitive))
            throw InputError(where, "it has no NumPy header. Write it with numpy.save, or give raw data another suffix.");
        return {.element = {}, .offset = 0, .bytes = size};
    }

    const quint64 offset = start[6] == 1 ? 10ULL + qFromLittleEndian<quint16>(start.constData() + 8)
                                         : 12ULL + qFromLittleEndian<quint32>(start.constData() + 8);
    const QString header = QString::fromLatin1(start.left(static_cast<qsizetype>(offset)));
    const auto entry = [&](const QString& key, const QString& value) {
        return QRegularExpression(text(R"(['"]{}['"]\s*:\s*{})", key, value)).match(header).captured(1);
    };
    // In the order of Element.
    const QStringList types{"-", "b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "-", "f4", "f8"};
    const qsizetype type = types.indexOf(entry("descr", R"(['"][<|=](\w+)['"])"));
    if (type < 0)
        throw InputError(where, "its type is not a little-endian integer or float. Convert it, for example with astype('<f4').");
    if (entry("fortran_order", R"((\w+))") != "False")
        throw InputError(where, "it is in Fortran order. Save numpy.ascontiguousarray of it.");

    const auto element = static_cast<Element>(type);
    auto bytes = static_cast<double>(sizeOf(element));
    for (const QString& extent : entry("shape", R"(\(([^)]*)\))").remove(' ').remove('L').split(',', Qt::SkipEmptyParts))
        bytes *= extent.toDouble();
    if (offset > size || bytes != static_cast<double>(size - offset))
        throw InputError(where, "its length does not match its header. Save it again.");
    return {element, offset, size - offset};
}

} // namespace gpuci
