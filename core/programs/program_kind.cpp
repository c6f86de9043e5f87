#include "core/programs/program_kind.h"

#include "core/programs/program_executor.h"
#include "core/programs/settings/host_paths.h"
#include "core/programs/settings/loosened_checks.h"
#include "core/programs/settings/program_reader.h"
#include "core/programs/settings/work_tree_paths.h"
#include "core/project/shell_script.h"

namespace gpuci {
namespace {

class ProgramKind : public BenchmarkKind {
    bool claims(const Node& keys) const override { return keys.find("run") != nullptr && keys.find("run")->kind != Node::Kind::Null; }
    std::unique_ptr<Executor> makeExecutor(DeviceContext& context) const override { return std::make_unique<ProgramExecutor>(context); }

    void read(Fields& fields, const VariantNodes& nodes, Variant& variant) const override
    {
        variant.settings = readProgram(fields, nodes.benchmarks, variant.matrix.names(), nodes.warnings);
        variant.files = programOf(variant).build.files;
    }

    Outline outline(const Variant& variant) const override
    {
        const ProgramSpec& program = programOf(variant);
        Outline outline{.hostPaths = {".env"}};
        for (const RunFile& file : filesRunBy(variant.entry))
            outline.runFiles << file.path;
        for (const RunFile& file : filesRunBy(program.build.step.command))
            outline.buildFiles << file.path;
        for (const auto& [name, path] : program.build.data)
            outline.hostPaths << path << path + "/.env";
        for (const ShellCommand& command : simpleCommands(program.build.step.command + '\n' + program.run.command))
            for (const QString& word : command.words)
                outline.hostPaths << hostPathOf(word, program.build);
        for (const MetricSpec& spec : program.metrics)
            outline.metrics[spec.metric.name] =
                text("{}\n{}\n{}", static_cast<int>(spec.take), spec.file, spec.pattern ? spec.pattern->pattern() : "");
        return outline;
    }

    void addFiles(const Variant& variant, Payload& payload, const SourceTree& tree) const override
    {
        const ProgramCheck& check = programOf(variant).check;
        payload.addWithFolders(variant, programOf(variant).build.where, tree);
        if (check.golden.contains('$')) {
            // One that is missing fails only its own case, which some device, or a baseline, may never run.
            Matrix anyDevice = variant.matrix;
            std::erase_if(anyDevice.conditions, [](const Expression& condition) { return condition.names().contains("CC"); });
            for (const Parameters& combination : anyDevice.expand({}))
                payload.addLocal(fillIn(check.golden, combination), {}, tree);
        } else if (!check.golden.isEmpty()) {
            payload.addLocal(check.golden, check.where, tree);
        }
    }

    bool reads(const Variant& variant, const QString& parameter, const Payload& payload) const override
    {
        return MatrixUse(variant, payload).isRead(parameter);
    }

    void renameMetric(Variant& variant, const QString& from, const QString& to) const override
    {
        std::vector<MetricSpec>& metrics = std::any_cast<ProgramSpec&>(variant.settings).metrics;
        std::ranges::find(metrics, from, [](const MetricSpec& spec) { return spec.metric.name; })->metric.name = to;
    }

    void addLoosenings(const Variant& old, const Variant& now, Loosenings& found) const override
    {
        if (now.kind == this)
            addLoosenedChecks(programOf(old), programOf(now), found);
    }

    void redirect(Variant& variant, Project& /*project*/, const OwnCopies& copies, Borrowed& borrowed) const override
    {
        redirectProgram(variant, copies, borrowed);
    }
};

} // namespace

const BenchmarkKind& programKind()
{
    static const ProgramKind kind;
    return kind;
}

} // namespace gpuci
