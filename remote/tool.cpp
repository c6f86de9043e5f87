#include "remote/tool.h"

#include "remote/text.h"

#include <QProcess>

namespace gpuci::remote {

ToolOutput runTool(const QString& program, const QStringList& arguments, const QByteArray& input, std::chrono::seconds patience)
{
    QProcess process;
    process.start(program, arguments);
    if (!process.waitForStarted())
        return {false, {}, text("cannot run {}; is it installed?", program)};
    process.write(input);
    process.closeWriteChannel();
    if (!process.waitForFinished(static_cast<int>(patience.count() * 1000)))
        return {false, {}, text("{} did not finish in {} s", program, patience.count())};
    return {process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0, process.readAllStandardOutput(),
        QString::fromUtf8(process.readAllStandardError()).trimmed()};
}

} // namespace gpuci::remote
