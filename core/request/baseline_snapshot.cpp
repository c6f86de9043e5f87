#include "core/request/baseline_snapshot.h"

#include "core/kernels/settings/work_tree_flags.h"
#include "core/plan/file_kinds.h"
#include "core/plan/own_copy.h"
#include "core/project/kind.h"

namespace gpuci {
namespace {

void forEachVariant(Project& project, const std::function<void(const VariantName&, Variant&)>& visit)
{
    for (Benchmark& benchmark : project.benchmarks)
        for (Variant& variant : benchmark.variants)
            visit({benchmark.rowName(), variant.name}, variant);
}

/// Adds the files that a variant sends, and that are not the baseline's own.
void addBorrowedFiles(Borrowed& borrowed, const Variant& variant, const Payload& payload, const SourceTree& tree, const WorkTree& workTree)
{
    const Outline outline = variant.kind->outline(variant);
    QStringList entries;
    for (const QString& path : outline.runFiles + outline.buildFiles)
        entries << (payload.file(path) != nullptr ? payload.file(path)->path : path);
    // Without a source, any file of code may be what runs.
    for (const QString& path : payload.pathsOf(variant))
        if (tree.borrows(path))
            (entries.contains(path) || (variant.source.isEmpty() && isCode(*payload.file(path))) ? borrowed.code : borrowed.others) << path;

    const Sources* sources = payload.findSources(variant);
    for (const QString& header : sources != nullptr ? sources->absoluteIncludes : QStringList())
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

void addBaselineSnapshot(Request& request, Project project, const SourceTree& tree, const Selection& selection)
{
    Baseline& baseline = *request.baseline;
    std::map<VariantName, Ancestor>& ancestors = baseline.lineage.ancestors;
    narrowBaseline(project, selection);
    sendWorkTreeHeaders(project);
    const OwnCopies copies(project.folder, tree, request.targets);
    std::map<VariantName, Borrowed> borrowed;
    forEachVariant(
        project, [&](const VariantName& name, Variant& variant) { variant.kind->redirect(variant, project, copies, borrowed[name]); });

    std::optional<Payload> payload;
    try {
        payload.emplace(project, tree);
    } catch (const InputError&) {
        if (baseline.stored)
            throw;
        for (const auto& [name, problem] : takeIncomplete(project, tree))
            if (ancestors.contains(name))
                ancestors[name].problem = problem;
        payload.emplace(project, tree);
    }

    forEachVariant(project, [&](const VariantName& name, const Variant& variant) {
        Borrowed& own = borrowed[name];
        addBorrowedFiles(own, variant, *payload, tree, copies.workTree);
        own.others.removeDuplicates();
        if (const auto ancestor = ancestors.find(name); ancestor != ancestors.end()) {
            ancestor->second.shared = own.others;
            ancestor->second.problem = own.code.isEmpty() ? ancestor->second.problem : lacking(own.code, baseline);
        }
    });
    keepVariants(project, [&](const VariantName& name) { return borrowed[name].code.isEmpty() || !ancestors.contains(name); });
    baseline.snapshots.push_back(std::make_shared<ProjectSnapshot>(project, std::move(*payload)));

    // The candidate goes the same way, so that the two differ only in their files.
    Project candidate = request.candidate->project;
    bool sendsOthers = false;
    forEachVariant(candidate, [&](const VariantName& name, Variant& variant) {
        if (!borrowed.contains(name) || !borrowed[name].code.isEmpty())
            return;
        const QStringList before = variant.files + variant.includeDirs;
        Borrowed ignored;
        variant.kind->redirect(variant, candidate, copies, ignored);
        sendsOthers = sendsOthers || variant.files + variant.includeDirs != before;
    });
    request.candidate = std::make_shared<ProjectSnapshot>(
        candidate, sendsOthers ? Payload(candidate, DiskTree(candidate.folder)) : request.candidate->payload);
}

} // namespace gpuci
