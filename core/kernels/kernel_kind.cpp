#include "core/kernels/kernel_kind.h"

#include "core/kernels/kernel_executor.h"
#include "core/kernels/python/imports.h"
#include "core/kernels/settings/kernel_reader.h"
#include "core/kernels/settings/work_tree_flags.h"
#include "core/plan/loosening.h"

namespace gpuci {
namespace {

/// The files that fill its buffers and symbols, each with the place that names it.
std::vector<std::pair<QString, Location>> fillFiles(const KernelSpec& spec)
{
    std::vector<std::pair<QString, Location>> files;
    for (const auto* arguments : {&spec.args, &spec.symbols})
        for (const ArgSpec& argument : *arguments)
            if (argument.fill && argument.fill->kind == FillSpec::Kind::File)
                files.emplace_back(argument.fill->file, argument.where);
    return files;
}

/// The file that would check it, if it is KernelBench's or GPU MODE's.
QString problemOf(const Variant& variant)
{
    const QString& named = kernelOf(variant).python.problem;
    return !named.isEmpty() || !variant.entry.isEmpty() ? named : QDir::cleanPath(variant.source + "/../reference.py");
}

class KernelKind : public BenchmarkKind {
    bool claims(const Node& /*keys*/) const override { return true; }
    void read(Fields& fields, const VariantNodes& nodes, Variant& variant) const override { readKernel(fields, nodes, variant); }
    std::unique_ptr<Executor> makeExecutor(DeviceContext& context) const override { return std::make_unique<KernelExecutor>(context); }

    Outline outline(const Variant& variant) const override
    {
        const KernelSpec& spec = kernelOf(variant);
        Outline outline{{variant.source}, variant.files.sliced(1)};
        for (const auto& [path, where] : fillFiles(spec))
            outline.dataFiles << path;
        for (const ArgSpec& argument : spec.args)
            outline.arguments << argument.name;
        if (spec.check && spec.check->reference)
            outline.checkFiles << spec.check->reference->source;
        return outline;
    }

    void addFiles(const Variant& variant, Payload& payload, const SourceTree& tree) const override
    {
        const KernelSpec& spec = kernelOf(variant);
        if (spec.isPython())
            addPythonFiles(variant, payload, tree);
        else
            payload.addWithHeaders(variant, tree);
        for (const auto& [path, where] : fillFiles(spec))
            payload.addData(path, where, tree);
        if (spec.check && spec.check->reference)
            addFiles(*spec.check->reference, payload, tree);
        if (spec.check && !spec.check->file.isEmpty())
            payload.addData(spec.check->file, spec.check->where, tree);
    }

    bool uses(const Variant& variant, const QString& parameter) const override
    {
        const KernelSpec& spec = kernelOf(variant);
        return spec.isPython() || isInExpressions(variant, parameter); // a function takes it by its name
    }

    bool reads(const Variant& variant, const QString& parameter, const Payload& payload) const override
    {
        const auto names = [&](const QString& path) { return textOf(*payload.file(path)).contains(parameter); };
        const KernelSpec& spec = kernelOf(variant);
        return isInExpressions(variant, parameter)
            || (spec.isPython()
                && (spec.python.argv.join(' ').contains(parameter) || std::ranges::any_of(payload.sources(variant).paths, names)));
    }

    static bool isInExpressions(const Variant& variant, const QString& parameter)
    {
        const KernelSpec& spec = kernelOf(variant);
        std::vector<Expression> all = spec.expressions();
        all.push_back({variant.entry});
        all.push_back({spec.init});
        for (const Parameter& define : spec.defines)
            all.push_back({define.value});
        return std::ranges::any_of(all, [&](const Expression& expression) { return expression.names().contains(parameter); });
    }

    bool checkAgainst(Variant& variant, const Variant& reference) const override
    {
        auto& spec = std::any_cast<KernelSpec&>(variant.settings);
        CheckSpec check = spec.check.value_or(CheckSpec());
        Variant pinned = check.reference ? *check.reference : reference;
        // A reference that is the tuned code itself would go wrong along with it.
        const bool isItself = pinned.source == variant.source && pinned.entry == variant.entry && check.file.isEmpty()
            && std::ranges::any_of(variant.matrix.tune, [&](const QString& name) { return uses(pinned, name); });
        if (variant.entry.isEmpty() || !spec.python.problem.isEmpty() || (spec.check && !check.isReference && !isItself))
            return false;
        pinned.matrix = reference.matrix;
        check.where = variant.where;
        check.isReference = false;
        check.reference = std::make_shared<Variant>(std::move(pinned));
        spec.check = check;
        return true;
    }

    void pinReference(Variant& variant, const Matrix& present) const override
    {
        std::optional<CheckSpec>& check = std::any_cast<KernelSpec&>(variant.settings).check;
        // A Python function gets only the values that it names, so it is meant to follow them.
        if (!check || !check->reference || kernelOf(*check->reference).isPython() || check->reference->matrix.names() != present.names())
            return;
        const auto isTuned = [&](const Expression& each) {
            return std::ranges::any_of(present.tune, [&](const QString& name) { return each.names().contains(name); });
        };
        // So is a reference whose buffers change their size.
        for (const ArgSpec& argument : kernelOf(*check->reference).args)
            if ((argument.size && isTuned(*argument.size)) || std::ranges::any_of(argument.shape, isTuned))
                return;
        Variant pinned = *check->reference;
        pinned.matrix = present;
        check->reference = std::make_shared<Variant>(std::move(pinned));
    }

    void addLoosenings(const Variant& before, const Variant& after, Loosenings& found) const override
    {
        if (kernelOf(before).isPython() && after.kind == this)
            found.add(found.contentDiffers(problemOf(before), problemOf(after)), "the problem that checks it has changed");
        if (!kernelOf(before).check)
            return;
        if (after.kind != this || !kernelOf(after).check) {
            found.add(true, "the check was removed");
            return;
        }
        const CheckSpec& old = *kernelOf(before).check;
        const CheckSpec& now = *kernelOf(after).check;
        found.addTolerance("rtol", old.rtol, now.rtol);
        found.addTolerance("atol", old.atol, now.atol);
        found.add(
            !now.outputs.isEmpty() && (old.outputs.isEmpty() || !keepsAll(old.outputs, now.outputs)), "the check compares fewer outputs");
        found.add(now.sum && !old.sum, "the check compares only sums");
        const auto reference = [](const CheckSpec& check) { return check.reference ? check.reference->entry : QString(); };
        found.add(reference(old) != reference(now) || found.contentDiffers(old.file, now.file), "the check has another reference");
    }

    void redirect(Variant& variant, Project& project, const OwnCopies& copies, Borrowed& borrowed) const override
    {
        redirectKernel(variant, project.nvccFlags, copies, borrowed);
    }
};

} // namespace

const BenchmarkKind& kernelKind()
{
    static const KernelKind kind;
    return kind;
}

} // namespace gpuci
