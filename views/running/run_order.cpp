#include "views/running/run_order.h"

#include "core/project/benchmark_reader.h"

namespace gpuci::views {
namespace {

/// A row has further parameters that only running it gives, such as the name of a timed block.
bool choosesCases(const Benchmark& benchmark, const QString& parameter)
{
    return parameter == "variant" || std::ranges::any_of(benchmark.variants, [&](const Variant& variant) {
        return !variant.matrix.script.isEmpty() || variant.matrix.names().contains(parameter);
    });
}

} // namespace

void RunOrder::profile(const CaseResult& row, const Project& project)
{
    const auto benchmark = std::ranges::find_if(project.benchmarks,
        [&](const Benchmark& each) { return each.name.isEmpty() ? each.label() == row.source : each.name == row.benchmark; });
    const bool known = benchmark != project.benchmarks.end();
    // The row may come from anyone's file, so it can only choose among what the project has.
    const QFileInfo source(project.folder, row.source);
    const bool inside = source.isFile() && source.canonicalFilePath().startsWith(project.folder.canonicalPath() + '/');
    if (known && !benchmark->name.isEmpty()) {
        selection.subjects = {benchmark->name};
    } else if (known || (inside && backendOfFile(row.source))) {
        selection.subjects = {source.absoluteFilePath()};
        if (!row.launch.isEmpty())
            selection.kernel = QString(row.benchmark).remove(row.source + ':');
    } else {
        throw InputError(text("{} is not a benchmark of this project. Open the project that it came from.", row.benchmark));
    }
    selection.params.clear();
    for (const auto& [name, value] : row.params)
        if (known && choosesCases(*benchmark, name))
            selection.params << name + '=' + value;
    settings.profile = settings.listCode = true;
    // Only a timed run has these choices.
    settings.sanitize = settings.failFast = baseline.stored = false;
    settings.skipIdenticalCode = true;
}

} // namespace gpuci::views
