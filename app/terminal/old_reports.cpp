#include "app/terminal/old_reports.h"

#include "core/report/report.h"

#include <QFileInfo>

namespace gpuci {
namespace {

/// The flag may have swallowed another word by mistake, and a run that goes no further must not cost that file.
bool looksLikeReport(const QString& path)
{
    static const std::array starts{"{", "[", "## ", "<!DOCTYPE html>", "<?xml", "benchmark,params,"};
    QFile file(path);
    const QByteArray start = file.open(QIODevice::ReadOnly) ? file.read(32) : QByteArray();
    return !path.endsWith(".yml") && !path.endsWith(".yaml")
        && std::ranges::any_of(starts, [&](const char* each) { return start.startsWith(each); });
}

} // namespace

void removeOldReports(const QStringList& arguments)
{
    if (arguments.contains("--help") || arguments.contains("-h"))
        return;
    QStringList outputs;
    QStringList inputs;
    for (qsizetype i = 0; i < arguments.size(); ++i) {
        const QString flag = arguments[i].section('=', 0, 0);
        if (std::ranges::any_of(formats(), [&](const FormatInfo& format) { return flag == format.flag; }))
            outputs << (flag == arguments[i] ? arguments.value(++i) : arguments[i].section('=', 1));
        else
            inputs << QFileInfo(flag.startsWith("--") ? arguments[i].section('=', 1) : arguments[i]).canonicalFilePath();
    }
    for (const QString& output : outputs) {
        const QString path = QFileInfo(output).canonicalFilePath();
        const bool isStream = output == "-" || output.startsWith("/dev/std") || output.contains("/fd/");
        if (isStream || !QFileInfo(path).isFile() || inputs.contains(path) || path.contains("/.gpuci/baselines/") || !looksLikeReport(path))
            continue;
        if (!QFile::remove(path))
            QFile::resize(path, 0);
    }
}

} // namespace gpuci
