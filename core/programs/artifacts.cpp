#include "core/programs/artifacts.h"

#include "core/executor/fetched.h"
#include "core/host/host_api.h"
#include "core/plan/secrets.h"

namespace gpuci {

void saveArtifacts(CaseRun& run, const Workspace& workspace, const KeptLog& log, const DeviceContext& context)
{
    QStringList globs;
    for (const QString& glob : programOf(run).artifacts)
        globs << fillIn(glob, valuesOf(run));
    if (globs.isEmpty() && !log.isLong())
        return;

    CaseResult& result = run.result;
    QDir folder = artifactFolder(run, context.settings);
    if (context.settings.artifacts.isEmpty()) // ours, unlike a folder that the user names
        folder.removeRecursively();
    Fetched fetched(folder.path());
    if (log.isLong())
        fetched.add("gpuci-output.log", context.secrets.hidden(QString::fromUtf8(log.content())).toUtf8());

    bool any = globs.isEmpty();
    const auto onPiece = [&](const QString& path, const QByteArray& piece) {
        any = true;
        fetched.add(path, piece);
    };
    for (const QString& path : any ? QStringList() : context.host.fetch(workspace.folder, globs, onPiece)) {
        any = true;
        result.warnings << text("the artifact {} is larger than the limit of 256 MiB, and was not fetched", path);
    }
    result.artifacts = fetched.finish();
    result.warnings << fetched.problems();
    if (!any)
        result.warnings << "no file matches its artifacts, " + globs.join(", ");
}

} // namespace gpuci
