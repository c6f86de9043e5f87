#include "core/kernels/python/entries.h"

#include "core/kernels/python/imports.h"
#include "core/kernels/settings/kernel_spec.h"

#include <QRegularExpression>

namespace gpuci {

std::vector<PythonEntry> entriesOf(const CaseRun& run)
{
    const Variant& variant = run.variant();
    const Payload& payload = run.snapshot->payload;
    const QFileInfo file(run.snapshot->project.folder, variant.source);
    const auto task = gpuModeTaskOf(variant, payload);
    if (!task && kernelBenchFileOf(variant, payload).isEmpty())
        return {{scriptEntry, file.completeBaseName()}};
    if (!task) {
        const bool hasOwn = !kernelOf(variant).python.problem.isEmpty() || definesModelNew(textOf(*payload.file(variant.source)));
        return {{hasOwn ? "ModelNew" : "Model", file.completeBaseName()}};
    }
    // The project's own folder has another name in each checkout.
    const QString folder = QFileInfo(QFileInfo(variant.source).path()).fileName();
    std::vector<PythonEntry> entries;
    for (const Parameters& spec : task->benchmarks) {
        Parameters params = spec;
        std::erase_if(params, [](const Parameter& each) { return each.name == "seed"; });
        const bool taken = std::ranges::count(entries, identity(params), [](const PythonEntry& each) { return identity(each.params); }) > 0;
        entries.push_back({"custom_kernel", folder.startsWith('.') ? file.completeBaseName() : folder, taken ? spec : params, spec});
    }
    return entries;
}

std::optional<GpuModeTask> gpuModeTaskOf(const Variant& variant, const Payload& payload)
{
    const auto find = [&](const QString& path) {
        return payload.file(path) != nullptr ? std::optional(*payload.file(path)) : std::nullopt;
    };
    return variant.entry.isEmpty() ? readGpuModeTask(payload.fromFolder(variant.source), find) : std::nullopt;
}

QString kernelBenchFileOf(const Variant& variant, const Payload& payload)
{
    if (const QString& named = kernelOf(variant).python.problem; !named.isEmpty() || !variant.entry.isEmpty())
        return named;
    const QString source = textOf(*payload.file(variant.source));
    return isKernelBenchProblem(source) && !callsTimingFunction(source) ? variant.source : QString();
}

bool callsTimingFunction(const QString& source)
{
    static const QRegularExpression call(R"(\b(do_bench\w*|perf_report|bench_gpu_time\w*|\w+_autorange)\(|\bcupyx\.profiler\b)"
                                         R"(|\btorch\.utils(\.| import )benchmark\b|\bfrom cupyx import profiler\b)");
    return source.contains(call);
}

bool isKernelBenchProblem(const QString& source)
{
    static const QRegularExpression model(R"(^class Model\b)", QRegularExpression::MultilineOption);
    return source.contains(model) && source.contains("def get_inputs") && source.contains("def get_init_inputs");
}

bool definesModelNew(const QString& source)
{
    static const QRegularExpression model(R"(^(class ModelNew\b|ModelNew\s*=))", QRegularExpression::MultilineOption);
    return source.contains(model);
}

} // namespace gpuci
