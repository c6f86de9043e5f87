#include "core/store/examples.h"

#include "core/project/document.h"

#include <QDirIterator>
#include <QStandardPaths>

namespace gpuci {

QString installExamples()
{
    const QDir bundled(":/examples");
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/gpuci-app/examples");
    for (QDirIterator files(bundled.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        const QString file = files.next();
        const QString copy = folder.filePath(bundled.relativeFilePath(file));
        if (file != recordedExamples && !QFileInfo::exists(copy))
            writeFile(copy, readInputFile(file, documentLimitMebibytes));
    }
    return folder.filePath("gpuci.yml");
}

} // namespace gpuci
