#include "core/plan/data_file.h"

#include "kernels/harness/elements.h"

#include <QFile>
#include <QFileInfo>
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

/// A format whose bytes are not its values.
struct ForeignFormat {
    const char* name = "";
    const char* suffixes = "";
    const char* start = nullptr; ///< A pattern for the file's first bytes, if they give it away.
    const char* fix = "";
    bool fillsBytes = false; ///< A kernel may well be meant to read it as it is.
};

constexpr auto saveTheArray = "Load the array and write it with numpy.save";
constexpr auto saveTheNumbers = "Convert it, for example with numpy.save('x.npy', numpy.loadtxt(FILE, delimiter=','))";
/// Perhaps a line of headings, and then nothing but numbers, two at least.
constexpr auto numbersAsText =
    R"((?:\xef\xbb\xbf)?(?:[\t\r -~]*\n)?[-+.\[ \t\r\n]*\d[-+.\deE]*[,; \t\r\n]+[-+.]*(?:\d|nan|inf)[-+.\deE,;\[\] \t\r\nNnaIif]*+\z)";

constexpr std::array<ForeignFormat, 13> foreignFormats{{
    {"a Git LFS pointer", "", R"(version https://git-lfs\.)", "Fetch its content with git lfs pull"},
    {"a NumPy .npz archive", "npz", nullptr, saveTheArray},
    {"a PyTorch or pickle file", "pt pth ckpt pkl pickle", R"(\x80\x02\x8a\x0a|\x80[\x04\x05]\x95.{4}\x00{4})", saveTheArray},
    {"a safetensors file", "safetensors", R"(.{4}\x00{4}\{")", saveTheArray},
    {"a MATLAB file", "mat", R"(MATLAB \d)", saveTheArray},
    {"an HDF5 or NetCDF file", "h5 hdf5 hdf nc", R"(\x89HDF\r\n)", saveTheArray},
    {"a Parquet, Arrow, GGUF or ONNX file", "parquet arrow feather gguf onnx", R"(PAR1\x15|ARROW1|GGUF.\x00{3})", saveTheArray},
    {"a Matrix Market file", "mtx", "%%MatrixMarket", saveTheArray},
    {"a zip archive, as .npz and .pt files are", "zip", R"(PK\x03\x04)", saveTheArray},
    {"compressed or an archive", "gz tgz bz2 xz zst lz4 7z tar", R"(\x1f\x8b\x08[\x00-\x1f]|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd)",
        "Unpack it"},
    {"a CSV or TSV table", "csv tsv", nullptr, saveTheNumbers},
    {"an encoded picture or sound", "png jpg jpeg gif bmp tif tiff webp exr pgm ppm wav",
        R"(\x89PNG\r\n|\xff\xd8\xff.{3}(?:JFIF|Exif)|GIF8[79]a|RIFF.{4}(?:WAVE|WEBP))", saveTheArray, true},
    {"text", "txt json yaml yml xml", numbersAsText, saveTheNumbers, true},
}};

const ForeignFormat* foreignFormatOf(const QString& path, const QByteArray& start)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "raw")
        return nullptr; // raw values can begin with anything
    const QString bytes = QString::fromLatin1(start);
    for (const ForeignFormat& format : foreignFormats)
        if (QString(format.suffixes).split(' ', Qt::SkipEmptyParts).contains(suffix)
            || (format.start != nullptr && bytes.contains(QRegularExpression(text(R"((?s)\A(?:{}))", format.start)))))
            return &format;
    return nullptr;
}

DataLayout rawLayout(const remote::File& file, const QByteArray& start)
{
    DataLayout layout{.element = {}, .offset = 0, .bytes = static_cast<quint64>(file.size())};
    if (const ForeignFormat* format = foreignFormatOf(file.path, start)) {
        const QString problem =
            text("is {}, not .npy or raw values. {}. To use its bytes as they are, give it the suffix .raw.", format->name, format->fix);
        if (!format->fillsBytes)
            throw InputError({file.path}, "it " + problem);
        layout.onlyBytes = file.path + ' ' + problem;
    }
    return layout;
}

} // namespace

DataLayout readLayout(const remote::File& file)
{
    const auto size = static_cast<quint64>(file.size());
    const QByteArray start = startOf(file);
    const Location where{file.path};
    if (!start.startsWith("\x93NUMPY") || start.size() < 12) {
        DataLayout layout = rawLayout(file, start);
        if (file.path.endsWith(".npy", Qt::CaseInsensitive))
            throw InputError(where, "it has no NumPy header. Write it with numpy.save, or give raw data another suffix.");
        return layout;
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
