#include "core/project/project.h"

#include "core/project/benchmark_reader.h"
#include "core/project/fields.h"

#include <QProcess>
#include <QRegularExpression>

namespace gpuci {

namespace {

QString definitionIn(const Node& document)
{
    Node kept;
    for (const QString key : {"threshold", "timeout", "warmup_runs", "benchmark_runs", "nvcc_flags", "benchmarks"})
        if (const Node* node = document.find(key))
            kept.set(*node);
    return toYaml(kept);
}

size_t removeKey(Node& node, const MisspeltGuard& mistake)
{
    size_t removed =
        std::erase_if(node.children, [&](const Node& child) { return child.key == mistake.key && child.where.line == mistake.line; });
    for (Node& child : node.children)
        removed += removeKey(child, mistake);
    return removed;
}

} // namespace

Project Project::read(Node document, const QDir& folder)
{
    Project project;
    project.folder = folder;
    project.document = std::move(document);
    Fields fields(project.document, project.warnings);
    if (const Node* targets = fields.find("targets"))
        project.targets = readTargets(*targets, folder, project.warnings);
    if (const Node* benchmarks = fields.find("benchmarks"))
        project.benchmarks = readBenchmarks(*benchmarks, project.warnings);
    project.threshold = fields.read("threshold", asPercent);
    project.timeout = fields.read("timeout", asSeconds).value_or(project.timeout);
    const auto asRuns = [](const Node& node) { return asCount(node, 0); };
    project.leastWarmup = fields.read("warmup_runs", asRuns).value_or(project.leastWarmup);
    project.leastRuns = fields.read("benchmark_runs", asRuns).value_or(project.leastRuns);
    if (const auto flags = fields.read("nvcc_flags", asTexts))
        project.nvccFlags = QProcess::splitCommand(flags->join(' '));
    project.allowsSkipped = fields.read("allow_skipped", asBool).value_or(false);
    fields.warnOfUnknownKeys();
    return project;
}

Project Project::readOld(Node document, const QDir& folder)
{
    while (true) {
        try {
            return read(document, folder);
        } catch (const MisspeltGuard& mistake) {
            if (removeKey(document, mistake) == 0)
                throw;
        }
    }
}

Project Project::load(const QString& path)
{
    return read(parseYaml(readInputFile(path, documentLimitMebibytes), path), QFileInfo(path).absoluteDir());
}

QString Project::find(QDir folder)
{
    do {
        for (const QString name : {"gpuci.yml", "gpuci.yaml"})
            if (QFileInfo(folder, name).isFile())
                return QDir::current().relativeFilePath(folder.absoluteFilePath(name));
    } while (folder.cdUp());
    return {};
}

QString Project::definition() const
{
    return definitionIn(document);
}

bool isProjectFileName(const QString& path)
{
    return QStringList{"gpuci.yml", "gpuci.yaml"}.contains(path.section('/', -1));
}

bool isProjectFile(const QString& path, const QByteArray& content)
{
    static const QRegularExpression yaml(R"(\.ya?ml$)");
    static const QRegularExpression targets(R"(^\W*targets\W*:)", QRegularExpression::MultilineOption);
    static const QRegularExpression work(R"(^(benchmarks|kernels)\s*:)", QRegularExpression::MultilineOption);
    const QString words = path.contains(yaml) ? QString::fromUtf8(content) : QString();
    return isProjectFileName(path) || (words.contains(targets) && (path.section('/', -1).contains("gpuci") || words.contains(work)));
}

QByteArray withoutTargets(const QByteArray& content)
{
    try {
        const Node document = parseYaml(content, {});
        return document.find("targets") == nullptr ? content : definitionIn(document).toUtf8() + '\n';
    } catch (const InputError&) {
        return {}; // there is no telling which part holds the targets
    }
}

} // namespace gpuci
