#include "core/plan/file_kinds.h"

#include <QFile>
#include <QRegularExpression>

namespace gpuci {
namespace {

QByteArray magicOf(const remote::File& file)
{
    constexpr qint64 length = 8;
    QFile disk(file.diskPath);
    return !file.diskPath.isEmpty() && disk.open(QIODevice::ReadOnly) ? disk.read(length) : file.content.left(length);
}

} // namespace

bool isScript(const remote::File& file)
{
    static const QRegularExpression suffix(R"(\.(sh|bash|zsh|py|pl|rb|js|mjs|jl|lua|R|tcl|awk)$)");
    static const QRegularExpression anyBuild(R"((^|/)build[^/]*$)");
    return file.path.contains(suffix) || (isBuildFile(file.path) && !file.path.contains(anyBuild)) || magicOf(file).startsWith("#!");
}

bool isCompiled(const remote::File& file)
{
    static const QRegularExpression suffix(R"(\.(o|a|so|dylib|jar|cubin|hsaco|pyc)$)");
    const QByteArray magic = magicOf(file);
    return file.path.contains(suffix) || magic.startsWith("\177ELF") || magic.startsWith("!<arch>") || magic.startsWith("\xCF\xFA\xED\xFE");
}

bool isCode(const remote::File& file)
{
    static const QRegularExpression source(R"(\.(c|cc|cpp|cxx|cu|hip|cl|ptx|m|mm|metal|rs|pyx|go|java|swift|[fF](90)?|[sS])$)");
    return file.path.contains(source) || isScript(file) || isCompiled(file);
}

bool isHeader(const QString& path)
{
    static const QRegularExpression suffix(R"(\.(h|hh|hpp|hxx|cuh|inl|inc)$)");
    return path.contains(suffix);
}

bool isBuildFile(const QString& path)
{
    static const QRegularExpression name(R"((^|/)((GNU)?[Mm]akefile|CMakeLists\.txt|CMakePresets\.json|[^/]*\.(mk|cmake)|build[^/]*)"
                                         R"(|configure|meson\.build|setup\.py|pyproject\.toml|package\.json|SConstruct|[Jj]ustfile)$)");
    return path.contains(name);
}

} // namespace gpuci
