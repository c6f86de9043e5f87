#include "core/plan/own_copy.h"

#include "core/plan/host_paths.h"
#include "core/plan/listing.h"
#include "core/project/shell_script.h"

namespace gpuci {
namespace {

/// The host sets it to the folder in which a program runs.
const QString folderVariable = "GPUCI_FOLDER";

/// Takes the flags that search a managed folder of the work tree out of `flags`, and gives those folders.
QStringList takeHeaderFolders(QStringList& flags, const WorkTree& workTree)
{
    static const QRegularExpression search("^(?:-I=?|-isystem=?|-iquote|--(?:system-include|include-path)=?)(.*)");
    QStringList folders;
    for (qsizetype i = 0; i < flags.size(); ++i) {
        const QRegularExpressionMatch match = search.match(flags[i]);
        const bool apart = match.captured(1).isEmpty();
        const QString written = !match.hasMatch() ? QString() : apart ? flags.value(i + 1) : match.captured(1);
        if (const auto folder = QFileInfo(written).isDir() ? workTree.locate(written) : std::nullopt;
            folder && !workTree.isUnmanaged(*folder)) {
            folders << *folder;
            flags.remove(i--, apart ? 2 : 1);
        }
    }
    return folders;
}

void addHeaderFolders(Variant& variant, QStringList flags, const WorkTree& workTree)
{
    for (QString& folder : variant.includeDirs)
        if (const auto inside = QFileInfo(folder).isDir() ? workTree.locate(folder) : std::nullopt;
            inside && !workTree.isUnmanaged(*inside))
            folder = *inside;
    flags = (variant.backend == Backend::Cuda ? flags : QStringList()) + variant.flags;
    variant.includeDirs << takeHeaderFolders(flags, workTree);
    variant.includeDirs.removeDuplicates();
}

bool isWithin(const QString& path, const QString& folder)
{
    return folder == "." ? !path.startsWith("../") : (path + '/').startsWith(folder + '/');
}

bool builds(const ProgramSpec& program)
{
    static const QRegularExpression tool(R"(\b(make|cmake|ninja|cargo|bazel|meson)\b)");
    return !program.build.step.command.isEmpty() || program.run.command.contains(tool);
}

} // namespace

void sendWorkTreeHeaders(Project& project)
{
    const WorkTree workTree(project.folder);
    for (Benchmark& benchmark : project.benchmarks)
        for (Variant& variant : benchmark.variants)
            if (!variant.program)
                addHeaderFolders(variant, project.nvccFlags, workTree);
}

OwnCopies::OwnCopies(const QDir& project, const SourceTree& baseline, const std::vector<Target>& targets)
    : m_project(project)
    , m_workTree(project)
    , m_baseline(baseline)
{
    // One side's commands serve all targets, so only what they agree on can go into those.
    const auto everyTarget = [&](const auto& has) { return std::ranges::all_of(targets, has, &Target::environment); };
    const auto heldIn = [this](const QString& words) {
        QStringList paths;
        for (const Mention& mention : mentionsIn(words))
            if (held(mention.path))
                paths << mention.path;
        return paths;
    };
    for (const Target& target : targets) {
        for (const remote::Variable& each : target.environment.variables) {
            if (!everyTarget([&](const remote::Environment& other) { return std::ranges::count(other.variables, each) > 0; }))
                m_byTargets.code << (each.name.startsWith("GPUCI_") ? QStringList() : heldIn(each.value));
            else if (&target == &targets.front())
                m_variables.push_back(each);
        }
    }
    for (const Target& target : targets) {
        const QString& setup = target.environment.setup;
        const bool agreed = everyTarget([&](const remote::Environment& other) { return other.setup == setup; });
        for (const ShellCommand& command : simpleCommands(setup)) {
            const bool exports = command.words.value(0) == "export";
            const QStringList paths = heldIn(setup.mid(command.start, command.end - command.start));
            if (!command.words.isEmpty() && !exports)
                m_byTargets.others << paths;
            else if (!exports || !agreed)
                m_byTargets.code << (exports ? paths : heldIn(command.assignments.join('\n')));
            else if (!paths.isEmpty() && &target == &targets.front())
                m_exports += setup.mid(command.start, command.end - command.start) + '\n';
        }
    }
}

Borrowed OwnCopies::redirect(Variant& variant, QStringList& projectFlags) const
{
    if (!variant.program)
        return redirectKernel(variant, projectFlags);
    const auto program = std::make_shared<ProgramSpec>(*variant.program);
    variant.program = program;
    return redirectProgram(*program);
}

std::vector<OwnCopies::Mention> OwnCopies::mentionsIn(const QString& words) const
{
    // A path may be spelt out, with or without backslashes, or start from the home folder or from a variable.
    QStringList starts;
    for (const QString& top : m_workTree.tops()) {
        QString& pattern = starts.emplace_back();
        for (const QChar letter : top)
            pattern +=
                (letter.isLetterOrNumber() || letter.isSurrogate() ? QString(letter) : R"(\\?)" + QRegularExpression::escape(letter));
    }
    const QRegularExpression mention(
        text(R"((?:(?<![\w./~}}$-])|(?<=-[IL]))(?:({})|(~)|\$(?|\{{(\w+)\}}|(\w+)))(?![\w.-])((?:/(?:\\.|[^\s'"`;|&<>():,$*?])*)?))",
            starts.join('|')));

    std::vector<Mention> found;
    for (const QRegularExpressionMatch& match : mention.globalMatch(words)) {
        const QString name = match.hasCaptured(2) ? "HOME" : match.captured(3);
        const auto own = std::ranges::find(m_variables, name, &remote::Variable::name);
        const QString start = match.hasCaptured(1) ? m_workTree.tops().first()
            : own != m_variables.end()             ? own->value
            : name.endsWith("PWD")                 ? QString()
                                                   : qEnvironmentVariable(qUtf8Printable(name));
        const QString rest = match.captured(4);
        for (qsizetype taken = 0; !start.isEmpty() && taken <= rest.size(); ++taken) {
            const bool whole = taken == rest.size() || rest[taken] == '/';
            if (const auto root = whole ? m_workTree.locate(start + rest.first(taken).remove('\\')) : std::nullopt) {
                found.push_back({match.capturedStart(), match.capturedStart(4) + taken, *root,
                    QDir::cleanPath(*root + rest.sliced(taken).remove('\\'))});
                break;
            }
        }
    }
    return found;
}

bool OwnCopies::held(const QString& path) const
{
    return !m_baseline.borrows(path) && (!m_baseline.list(path).isEmpty() || m_baseline.find(path));
}

Borrowed OwnCopies::redirectKernel(Variant& variant, QStringList& projectFlags) const
{
    takeHeaderFolders(variant.flags, m_workTree);
    takeHeaderFolders(projectFlags, m_workTree);
    Borrowed borrowed;
    static const QRegularExpression library(R"(^-L|\.(a|o|so)$)");
    const QStringList flags = (variant.backend == Backend::Cuda ? projectFlags : QStringList()) + variant.flags + variant.libs;
    for (qsizetype i = 0; i < flags.size(); ++i) {
        for (const Mention& mention : mentionsIn(flags[i])) {
            const bool linked = (flags[i].contains(library) || flags.value(i - 1) == "-L") && !mention.path.contains("site-packages/");
            if (QFileInfo::exists(m_project.filePath(mention.path)))
                (linked || !m_workTree.isUnmanaged(mention.path) ? borrowed.code : borrowed.others) << mention.path;
        }
    }
    return borrowed;
}

Borrowed OwnCopies::redirectProgram(ProgramSpec& program) const
{
    BuildSpec& build = program.build;
    // Such as PYTHONPATH, which takes effect without being named.
    for (const auto& [name, value] : m_variables)
        if (!name.startsWith("GPUCI_") && std::ranges::any_of(mentionsIn(value), [this](const Mention& each) { return held(each.path); }))
            for (Step* step : {&build.step, &program.run, &program.cleanup})
                step->env.insert(step->env.begin(), {name, value});

    for (Step* step : {&build.step, &program.run})
        step->command.prepend(step->command.isEmpty() ? QString() : m_exports);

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
    for (const Mention& mention : mentionsIn(written.join('\n')))
        named << mention.path;
    named.removeDuplicates();
    const bool copies = std::ranges::any_of(named, [this](const QString& path) { return held(path); });
    // A build makes its products anew in each copy.
    const bool makes = copies && builds(program);

    Borrowed borrowed = m_byTargets;
    QStringList products;
    for (const RunFile& file : run) {
        const QString onHost = hostPathOf(file.path, build);
        const std::vector<Mention> inside = mentionsIn(onHost);
        if (!inside.empty() && !held(inside.front().path))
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
        }) || std::ranges::count(mentionsIn(build.step.command), path, &Mention::path) > 0);
    };
    for (const QString& path : named)
        if (!held(path) && !isProduct(path) && !borrowed.code.contains(path) && QFileInfo::exists(m_project.filePath(path)))
            borrowed.others << path;
    for (const auto& [name, path] : build.data)
        if (mentionsIn(path).empty())
            borrowed.others << path;
    if (!copies)
        return borrowed;

    const QString top = m_workTree.locate(m_workTree.tops().first()).value_or(".");
    build.files << top;
    for (const QString& path : listFiles(top, DiskTree(m_project), m_project).ignored) {
        const bool needed = std::ranges::any_of(named, [&](const QString& each) { return isWithin(each, path) && !isProduct(each); });
        if (makes ? needed && !isProduct(path) : !path.endsWith("__pycache__")) {
            build.links.push_back({path, m_project.absoluteFilePath(path)});
            borrowed.others << path;
        }
    }
    rewrite(program, [&](const Mention& mention) { return held(mention.path) || isProduct(mention.path); });
    return borrowed;
}

void OwnCopies::rewrite(ProgramSpec& program, const std::function<bool(const Mention&)>& wanted) const
{
    const auto rewritten = [&](QString words, bool isShell) {
        std::vector<Mention> mentions = mentionsIn(words);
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

} // namespace gpuci
