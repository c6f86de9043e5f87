#include "core/programs/artifacts.h"

#include "core/engine/fetched.h"

namespace gpuci {

void saveArtifacts(Trial& trial, const Workspace& workspace, const KeptLog& log, const Bench& bench, const Settings& settings)
{
    remote::Job& job = bench.job;
    QStringList globs;
    for (const QString& glob : programOf(trial).artifacts)
        globs << fillIn(glob, valuesOf(trial));
    if (globs.isEmpty() && !log.isLong())
        return;

    CaseResult& result = trial.result;
    QDir folder = artifactFolder(trial, settings);
    if (settings.artifacts.isEmpty()) // ours, unlike a folder that the user names
        folder.removeRecursively();
    Fetched fetched(folder.path());
    if (log.isLong())
        fetched.add("gpuci-output.log", bench.outlet.secrets.hidden(QString::fromUtf8(log.content())).toUtf8());

    bool any = globs.isEmpty();
    const auto hear = [&](const QString& key, const QString& value) {
        any = true;
        if (key == "sent")
            fetched.add(value.section(' ', 1), {});
        else if (key == "too-large")
            result.warnings << text("the artifact {} is larger than the limit of 256 MiB, and was not fetched", value);
    };
    if (!globs.isEmpty()) {
        job.queue(text(". ./harness.sh\nsend_matching artifact {} {}\n", workspace.folder, remote::quote(globs)));
        job.finish({.fact = hear,
                       .file = [&](const QString& name, const QByteArray& piece) { fetched.add(name.section(' ', 1), piece); },
                       .record = {}},
            std::chrono::minutes(5));
    }
    result.artifacts = fetched.finish();
    result.warnings << fetched.problems();
    if (!any)
        result.warnings << "no file matches its artifacts, " + globs.join(", ");
}

} // namespace gpuci
