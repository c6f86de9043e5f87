#include "core/engine/baseline_sources.h"

#include "core/plan/matrix_script.h"
#include "core/store/baselines.h"
#include "core/store/git.h"

namespace gpuci {
namespace {

/// The files that a result holds. One that it only names must still be on the disk, or in its commit.
class StoredTree : public SourceTree {
public:
    StoredTree(const Run& run, const QDir& folder)
        : m_run(run)
        , m_folder(folder)
    {
        for (const StoredFile& file : run.files)
            m_paths << file.path;
    }

    std::optional<remote::File> find(const QString& path) const override
    {
        const auto stored = std::ranges::find(m_run.files, path, &StoredFile::path);
        if (stored == m_run.files.end())
            return std::nullopt;
        if (stored->content)
            return remote::File{path, *stored->content, {}, stored->executable};
        auto file = DiskTree(m_folder).find(path);
        if ((!file || fileHash(*file) != stored->hash) && !m_run.commit.hash.isEmpty())
            file = GitTree(m_folder, m_run.commit.hash).find(path);
        if (!file || fileHash(*file) != stored->hash)
            throw InputError(text("{} was too large to keep in it, and has changed since", path));
        file->executable = stored->executable;
        return file;
    }

    QStringList list(const QString& folder) const override { return namesIn(folder, m_paths); }

private:
    const Run& m_run;
    QDir m_folder;
    QStringList m_paths;
};

/// Whether the user's choice of benchmarks covers one of this name. A bare file's can be any.
bool covers(const Project& candidate, const Selection& selection, const QString& name)
{
    return selection.subjects.isEmpty()
        || std::ranges::any_of(candidate.benchmarks, [&](const Benchmark& each) { return each.name == name || each.name.isEmpty(); });
}

bool isRowOf(const CaseResult& row, const Benchmark& benchmark, const Variant& variant)
{
    const QString* name = findParameter(row.params, "variant");
    return row.status == Status::Pass && (benchmark.name.isEmpty() ? row.source == variant.source : row.benchmark == benchmark.name)
        && (variant.name.isEmpty() || (name != nullptr && *name == variant.name));
}

bool isNarrowedAway(const CaseResult& row, const Selection& selection)
{
    Matrix filter;
    for (const QString& param : selection.params)
        filter.only.push_back({param.section('=', 0, 0), param.section('=', 1)});
    for (const QString& variant : selection.variants)
        filter.only.push_back({"variant", variant});
    return !std::ranges::all_of(row.params, [&](const Parameter& parameter) { return filter.allows(parameter); });
}

void keepVariants(Project& project, const std::function<bool(const Benchmark&, const Variant&)>& keep)
{
    for (Benchmark& benchmark : project.benchmarks)
        std::erase_if(benchmark.variants, [&](const Variant& variant) { return !keep(benchmark, variant); });
    std::erase_if(project.benchmarks, [](const Benchmark& benchmark) { return benchmark.variants.empty(); });
}

} // namespace

Baseline savedBaseline(const QString& name, const Run& saved, bool runAgain, const Project& candidate, const Selection& selection)
{
    std::vector<CaseResult> rows = saved.results;
    std::erase_if(
        rows, [&](const CaseResult& row) { return !covers(candidate, selection, row.benchmark) || isNarrowedAway(row, selection); });
    if (!runAgain || saved.definition.isEmpty())
        return {name, rows, nullptr, saved.files, saved.definition};
    try {
        Project project = Project::read(parseYaml(saved.definition.toUtf8(), "its definition"), candidate.folder);
        keepVariants(project, [&](const Benchmark& benchmark, const Variant& variant) {
            return std::ranges::any_of(rows, [&](const CaseResult& row) { return isRowOf(row, benchmark, variant); });
        });
        narrow(project, selection);
        const auto side = std::make_shared<Side>(std::move(project), StoredTree(saved, candidate.folder));
        return {name, rows, side, side->payload.storedFiles(), saved.definition};
    } catch (const InputError& error) {
        throw NoBaseline(
            text("the baseline {} cannot run again: {}. Compare with its numbers (--stored), or save it anew.", name, error.what()));
    }
}

Baseline gitBaseline(const QString& ref, const Project& candidate, const Selection& selection)
{
    try {
        const GitTree tree(candidate.folder, ref);
        const QString fileName = QFileInfo(candidate.document.where.file).fileName();
        const auto file = fileName.isEmpty() ? std::nullopt : tree.find(fileName);
        Node document = file ? parseYaml(file->content, ref + ':' + fileName) : Node();
        document.remove("targets");
        adoptMatrices(document, candidate.document);
        const QStringList files = resolve(selection.subjects, candidate).files;
        Project project = withChoices(Project::read(document, candidate.folder), {{}, files}, true, selection);
        keepVariants(project, [&](const Benchmark& benchmark, const Variant& variant) {
            const bool existed =
                variant.source.isEmpty() || tree.find(candidate.folder.relativeFilePath(candidate.folder.absoluteFilePath(variant.source)));
            const auto chosen = [&](const Benchmark& each) { return each.label() == benchmark.label(); };
            return existed && (selection.subjects.isEmpty() || std::ranges::any_of(candidate.benchmarks, chosen));
        });
        narrow(project, selection);
        const auto side = std::make_shared<Side>(std::move(project), tree);
        return {ref, std::nullopt, side, side->payload.storedFiles(), side->project.definition()};
    } catch (const InputError& error) {
        throw NoBaseline(text("cannot compare against {}: {}", ref, error.what()));
    }
}

} // namespace gpuci
