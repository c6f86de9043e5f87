#include "core/programs/settings/work_tree_paths.h"

#include "core/plan/listing.h"
#include "core/programs/settings/host_paths.h"
#include "core/project/shell_script.h"

namespace gpuci {
namespace {

using Mention = OwnCopies::Mention;

/// The host sets it to the folder in which a program runs.
const QString folderVariable = "GPUCI_FOLDER";

bool isWithin(const QString& path, const QString& folder)
{
    return folder == "." ? !path.startsWith("../") : (path + '/').startsWith(folder + '/');
}

bool builds(const ProgramSpec& program)
{
    static const QRegularExpression tool(R"(\b(make|cmake|ninja|cargo|bazel|meson)\b)");
    return !program.build.step.command.isEmpty() || program.run.command.contains(tool);
}

void rewrite(ProgramSpec& program, const OwnCopies& own, const std::function<bool(const Mention&)>& wanted)
{
    const auto rewritten = [&](QString words, bool isShell) {
        std::vector<Mention> mentions = own.mentionsIn(words);
        std::ranges::reverse(mentions);
        for (const Mention& mention : mentions) {
            if (!wanted(mention))
                continue;
            // The root is the work tree's top, unless a variable led further in.
            words.insert(mention.end, mention.root == "." ? QString() : '/' + mention.root);
            words = isShell ? withVariable(words, mention.start, mention.end, folderVariable)
                            : words.replace(mention.start, mention.end - mention.start, text("${{{}}}", folderVariable));
        }
        return words;
    };
    for (Parameter& link : program.build.data)
        link.value = rewritten(link.value, false);
    for (Step* step : {&program.build.step, &program.run, &program.cleanup}) {
        QString exports;
        for (const auto& [name, value] : step->env)
            if (const QString line = remote::exports({{name, value}}); rewritten(line, true) != line)
                exports += rewritten(line, true);
        if (!step->command.isEmpty())
            step->command = exports + rewritten(step->command, true);
    }
}

} // namespace

void redirectProgram(Variant& variant, const OwnCopies& own, Borrowed& borrowed)
{
    auto& program = std::any_cast<ProgramSpec&>(variant.settings);
    BuildSpec& build = program.build;
    // Such as PYTHONPATH, which takes effect without being named.
    for (const auto& [name, value] : own.variables)
        if (!name.startsWith("GPUCI_")
            && std::ranges::any_of(own.mentionsIn(value), [&](const Mention& each) { return own.held(each.path); }))
            for (Step* step : {&build.step, &program.run, &program.cleanup})
                step->env.insert(step->env.begin(), {name, value});

    for (Step* step : {&build.step, &program.run})
        step->command.prepend(step->command.isEmpty() ? QString() : own.exports);

    QStringList written{program.run.command, build.step.command};
    for (const Parameters* values : {&program.run.env, &build.data})
        for (const Parameter& each : *values)
            written << each.value;
    std::vector<RunFile> run = filesRunBy(program.run.command);
    std::ranges::move(filesRunBy(build.step.command), std::back_inserter(run));
    // Paths through `data` count as named too.
    for (const ShellCommand& command : simpleCommands(program.run.command + '\n' + build.step.command))
        for (const QString& word : command.words)
            written << (word.startsWith('/') ? QString() : hostPathOf(word, build));

    QStringList named;
    for (const Mention& mention : own.mentionsIn(written.join('\n')))
        named << mention.path;
    named.removeDuplicates();
    const bool copies = std::ranges::any_of(named, [&](const QString& path) { return own.held(path); });
    // A build makes its products anew in each copy.
    const bool makes = copies && builds(program);

    borrowed = own.byTargets;
    QStringList products;
    for (const RunFile& file : run) {
        const QString onHost = hostPathOf(file.path, build);
        const std::vector<Mention> inside = own.mentionsIn(onHost);
        if (!inside.empty() && !own.held(inside.front().path))
            (makes ? products : borrowed.code) << inside.front().path;
        else if (inside.empty() && !onHost.isEmpty() && !onHost.contains(QRegularExpression("^/(usr/)?s?bin/")))
            (file.script && !copies
                        && std::ranges::none_of(run, [&](const RunFile& other) { return hostPathOf(other.path, build).isEmpty(); })
                    ? borrowed.code
                    : borrowed.others)
                << onHost;
    }
    const auto isProduct = [&](const QString& path) {
        return makes && (std::ranges::any_of(products, [&](const QString& product) {
            return isWithin(product, path);
        }) || std::ranges::count(own.mentionsIn(build.step.command), path, &Mention::path) > 0);
    };
    for (const QString& path : named)
        if (!own.held(path) && !isProduct(path) && !borrowed.code.contains(path) && QFileInfo::exists(own.folder.filePath(path)))
            borrowed.others << path;
    for (const auto& [name, path] : build.data)
        if (own.mentionsIn(path).empty())
            borrowed.others << path;
    if (!copies)
        return;

    const QString top = own.workTree.locate(own.workTree.tops().first()).value_or(".");
    variant.files << top;
    for (const QString& path : listFiles(top, DiskTree(own.folder), own.folder).ignored) {
        const bool needed = std::ranges::any_of(named, [&](const QString& each) { return isWithin(each, path) && !isProduct(each); });
        if (makes ? needed && !isProduct(path) : !path.endsWith("__pycache__")) {
            build.links.push_back({path, own.folder.absoluteFilePath(path)});
            borrowed.others << path;
        }
    }
    rewrite(program, own, [&](const Mention& mention) { return own.held(mention.path) || isProduct(mention.path); });
}

} // namespace gpuci
