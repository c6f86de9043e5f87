#include "core/kernels/python/gpu_mode.h"

#include "core/kernels/python/imports.h"
#include "core/project/fields.h"

namespace gpuci {
namespace {

std::vector<Parameters> specsUnder(const Node& task, const QString& key)
{
    std::vector<Parameters> specs;
    const Node* list = task.find(key);
    for (const Node& entry : list != nullptr && list->kind != Node::Kind::Null ? asList(*list) : std::vector<Node>()) {
        Parameters& spec = specs.emplace_back();
        for (const Node& each : asMap(entry))
            spec.push_back({each.key, each.kind == Node::Kind::List ? '[' + asTexts(each).join(',') + ']' : asText(each)});
    }
    return specs;
}

} // namespace

std::optional<GpuModeTask> readGpuModeTask(const QString& source, const FindFile& find)
{
    const auto beside = [&](const QString& name) { return QDir::cleanPath(QFileInfo(source).path() + '/' + name); };
    const auto file = find(beside("task.yml"));
    const auto submission = file ? find(source) : std::nullopt;
    if (!file || !submission || !textOf(*submission).contains("custom_kernel"))
        return std::nullopt;

    const Node document = parseYaml(file->content, beside("task.yml"));
    GpuModeTask task{
        beside("task.yml"), {{"reference.py", beside("reference.py")}}, specsUnder(document, "tests"), specsUnder(document, "benchmarks")};
    if (const Node* several = document.find("multi_gpu"); several != nullptr && asBool(*several))
        throw InputError(several->where, "this problem runs on several GPUs at once. Time its own eval.py, with run in gpuci.yml.");
    if (task.benchmarks.empty())
        throw InputError({task.path}, "it lists no benchmarks. Add one, with the arguments of generate_input.");
    for (const Parameters& entry : specsUnder(document, "files")) {
        const QString* name = findParameter(entry, "name");
        const QString* from = findParameter(entry, "source");
        // A problem's folder is often copied without the files that it shares with others, and with those beside it instead.
        if (name != nullptr && from != nullptr && !name->contains('/') && *from != "@SUBMISSION@" && *name != "eval.py")
            task.files[*name] = find(beside(*from)) ? beside(*from) : beside(*name);
    }
    return task;
}

} // namespace gpuci
