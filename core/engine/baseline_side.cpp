#include "core/engine/baseline_side.h"

#include "core/plan/file_kinds.h"
#include "core/plan/host_paths.h"
#include "core/plan/own_copy.h"

namespace gpuci {
namespace {

void forEachVariant(Project& project, const std::function<void(const VariantName&, Variant&)>& visit)
{
    for (Benchmark& benchmark : project.benchmarks)
        for (Variant& variant : benchmark.variants)
            visit({benchmark.rowName(), variant.name}, variant);
}

/// Adds the files that a variant sends, and that are not the baseline's own.
void addBorrowedFiles(Borrowed& borrowed, const Variant& variant, const Side& side, const SourceTree& tree)
{
    QStringList entries;
    for (const QString& path : QStringList{variant.source} + variant.sources)
        entries << (variant.program ? QString() : side.payload.file(path)->path);
    if (variant.program)
        for (const QString& commands : {variant.entry, variant.program->build.step.command})
            for (const RunFile& file : filesRunBy(commands))
                entries << file.path;
    for (const QString& path : side.payload.pathsOf(variant))
        if (tree.borrows(path))
            (entries.contains(path) || (variant.program && isCode(*side.payload.file(path))) ? borrowed.code : borrowed.others) << path;

    const WorkTree workTree(side.project.folder);
    for (const QString& header : variant.program ? QStringList() : side.payload.sources(variant).absoluteIncludes)
        if (const auto path = workTree.locate(header))
            (workTree.isUnmanaged(*path) ? borrowed.others : borrowed.code) << *path;
}

QString lacking(const QStringList& code, const Baseline& baseline)
{
    return text("the baseline has no {} of its own, so both sides would run the same code. {}", code.mid(0, 3).join(", "),
        baseline.stored
            ? "Name it in files or sources by a path from the project's folder and save the baseline anew, or use --stored."
            : "Commit it (or what builds it) and name it by a path from the project's folder, or compare with a saved baseline.");
}

/// Takes out the variants that name a file which the commit lacks, so that they cost the others nothing.
std::map<VariantName, QString> takeIncomplete(Project& project, const SourceTree& tree)
{
    std::map<VariantName, QString> problems;
    Project one = project;
    for (const Benchmark& benchmark : project.benchmarks) {
        for (const Variant& variant : benchmark.variants) {
            one.benchmarks = {Benchmark{benchmark.name, {variant}, {}, {}}};
            try {
                const Payload payload(one, tree);
            } catch (const InputError& error) {
                problems[{benchmark.rowName(), variant.name}] = text("the commit cannot run it: {} Commit what it lacks.", error.what());
            }
        }
    }
    keepVariants(project, [&](const VariantName& name) { return !problems.contains(name); });
    return problems;
}

} // namespace

void addBaselineSide(Request& request, Project project, const SourceTree& tree, const Selection& selection)
{
    Baseline& baseline = *request.baseline;
    std::map<VariantName, Ancestor>& ancestors = baseline.lineage.ancestors;
    narrowBaseline(project, selection);
    sendWorkTreeHeaders(project);
    const OwnCopies copies(project.folder, tree, request.targets);
    std::map<VariantName, Borrowed> borrowed;
    forEachVariant(
        project, [&](const VariantName& name, Variant& variant) { borrowed[name] = copies.redirect(variant, project.nvccFlags); });

    std::shared_ptr<Side> side;
    try {
        side = std::make_shared<Side>(project, tree);
    } catch (const InputError&) {
        if (baseline.stored)
            throw;
        for (const auto& [name, problem] : takeIncomplete(project, tree))
            if (ancestors.contains(name))
                ancestors[name].problem = problem;
        side = std::make_shared<Side>(project, tree);
    }

    forEachVariant(side->project, [&](const VariantName& name, const Variant& variant) {
        Borrowed& own = borrowed[name];
        addBorrowedFiles(own, variant, *side, tree);
        own.others.removeDuplicates();
        if (const auto ancestor = ancestors.find(name); ancestor != ancestors.end()) {
            ancestor->second.shared = own.others;
            ancestor->second.problem = own.code.isEmpty() ? ancestor->second.problem : lacking(own.code, baseline);
        }
    });
    keepVariants(side->project, [&](const VariantName& name) { return borrowed[name].code.isEmpty() || !ancestors.contains(name); });
    baseline.sides.push_back(side);

    // The candidate goes the same way, so that the two differ only in their files.
    Project candidate = request.candidate->project;
    bool sendsMore = false;
    forEachVariant(candidate, [&](const VariantName& name, Variant& variant) {
        if (!borrowed.contains(name) || !borrowed[name].code.isEmpty())
            return;
        const qsizetype before = variant.program ? variant.program->build.files.size() : 0;
        copies.redirect(variant, candidate.nvccFlags);
        sendsMore = sendsMore || (variant.program && variant.program->build.files.size() > before);
    });
    const auto redirected =
        sendsMore ? std::make_shared<Side>(candidate, DiskTree(candidate.folder)) : std::make_shared<Side>(*request.candidate);
    redirected->project = candidate;
    request.candidate = redirected;
}

} // namespace gpuci
