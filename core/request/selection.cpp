#include "core/request/selection.h"

#include "core/kernels/settings/argument_reader.h"
#include "core/kernels/settings/work_tree_flags.h"
#include "core/project/benchmark_reader.h"
#include "core/project/fields.h"
#include "core/request/matrix_script.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

bool isPattern(const QString& text)
{
    return text.contains('*') || text.contains('?') || text.contains('[');
}

/// `**` stands for any number of folders. To run a Python file is to run all of it, so only a pattern that asks for those gives them.
QStringList glob(const QString& folder, const QStringList& parts, bool wantsPython)
{
    if (parts.isEmpty())
        return QFileInfo(folder).isFile() && backendOfFile(folder) && isPythonFile(folder) == wantsPython
            ? QStringList{QDir::cleanPath(folder)}
            : QStringList();
    if (!isPattern(parts.first()))
        return glob(folder + '/' + parts.first(), parts.sliced(1), wantsPython);
    const bool anyDepth = parts.first() == "**";
    QStringList found = anyDepth ? glob(folder, parts.size() > 1 ? parts.sliced(1) : QStringList{"*"}, wantsPython) : QStringList();
    const auto kinds = (anyDepth ? QDir::Dirs | QDir::NoSymLinks : QDir::Dirs | QDir::Files) | QDir::NoDotAndDotDot | QDir::CaseSensitive;
    for (const QString& entry : QDir(folder + '/').entryList({anyDepth ? "*" : parts.first()}, kinds, QDir::Name))
        found << glob(folder + '/' + entry, anyDepth ? parts : parts.sliced(1), wantsPython);
    return found;
}

Node scalar(const QString& key, const QString& value, const Location& where)
{
    return {.kind = Node::Kind::Scalar, .key = key, .value = value, .where = where};
}

/// The flags become the keys that they stand for, so that a baseline keeps them.
void applyFlags(Node& benchmark, const Selection& selection, bool isVariant)
{
    for (const auto& [key, value] : {std::pair{"grid", selection.grid}, {"block", selection.block}}) {
        const Location where{text("--{} {}", key, value)};
        Node sizes{.kind = Node::Kind::List, .key = key, .where = where};
        static const QRegularExpression crossed(R"(^\d+(x\d+)+$)");
        for (const QString& size :
            value.contains(crossed) ? value.split('x') : splitList(value.startsWith('[') ? value.sliced(1).chopped(1) : value))
            sizes.children.push_back(scalar({}, size, where));
        if (!value.isEmpty())
            benchmark.set(sizes);
    }
    if (!selection.shared.isEmpty())
        benchmark.set(scalar("shared", selection.shared, {"--shared"}));
    if (!selection.kernel.isEmpty() && !isVariant) {
        const bool isPython = benchmark.find("source") != nullptr && isPythonFile(benchmark.find("source")->value);
        benchmark.remove("call");
        benchmark.set(scalar(isPython ? "call" : "kernel", selection.kernel, {"--kernel"}));
    }
    if (!selection.scriptArguments.isEmpty() && !isVariant && benchmark.find("source") != nullptr
        && isPythonFile(benchmark.find("source")->value)) {
        Node words{.kind = Node::Kind::List, .key = "argv"};
        for (const QString& word : selection.scriptArguments)
            words.children.push_back(scalar({}, word, {}));
        benchmark.set(words);
    }
    Node args = benchmark.find("args") != nullptr ? *benchmark.find("args") : Node{.key = "args"};
    for (const QString& flag : selection.arguments)
        if (!isVariant || args.find(flag.section('=', 0, 0).section('.', 0, 0)) != nullptr)
            applyArgumentFlag(args, flag);
    if (!args.children.empty())
        benchmark.set(args);
    if (const Node* written = benchmark.find("variants"); written != nullptr && !isVariant) {
        Node variants = *written;
        for (Node& variant : variants.children)
            applyFlags(variant, selection, true);
        benchmark.set(variants);
    }
}

/// ModelNew, checked against the problem's Model and timed beside it.
Node kernelBenchEntry(const QString& file, const QString& problem)
{
    const auto mapOf = [](const QString& key, std::vector<Node> children) {
        return Node{.kind = Node::Kind::Map, .key = key, .children = std::move(children)};
    };
    const Location where{"--reference"};
    if (!isPythonFile(file))
        throw InputError(where, text("it names a KernelBench problem, so the file to test must be Python, and {} is not", file));
    return mapOf({},
        {scalar("name", QFileInfo(file).completeBaseName(), where), scalar("source", file, where), scalar("reference", problem, where),
            scalar("relative_to", "Model", where),
            mapOf("variants",
                {mapOf("Model", {scalar("source", problem, where), scalar("call", "Model", where)}),
                    mapOf("ModelNew", {scalar("call", "ModelNew", where)})})});
}

/// A benchmark that has no name goes by its file.
QString namelessFile(const Node& benchmark)
{
    const Node* source = benchmark.find("source");
    return source != nullptr && benchmark.find("name") == nullptr ? QDir::cleanPath(source->value) : QString();
}

bool isNamed(const Node& benchmark, const Subjects& subjects)
{
    const Node* name = benchmark.find("name");
    return name != nullptr ? subjects.names.contains(name->value) : subjects.files.contains(namelessFile(benchmark));
}

QStringList bypassWarnings(const Project& project, const Subjects& subjects)
{
    QStringList warnings;
    for (const QString& file : subjects.files) {
        const auto owner = std::ranges::find_if(project.benchmarks, [&](const Benchmark& benchmark) {
            return !benchmark.name.isEmpty() && std::ranges::count(benchmark.variants, file, &Variant::source) > 0;
        });
        if (owner != project.benchmarks.end())
            warnings << text(
                "{0} runs by itself, without the settings of the benchmark {1}. To use those, name {1} instead.", file, owner->name);
    }
    return warnings;
}

} // namespace

Project openProject(const QString& config)
{
    const QString path = config.isEmpty() ? Project::find(QDir::current()) : config;
    if (QFileInfo(path).isDir())
        return Project::load(QDir(path).filePath("gpuci.yml"));
    return path.isEmpty() ? Project::read({}, QDir::current()) : Project::load(path);
}

Subjects resolve(const QStringList& words, const Project& project)
{
    QStringList known;
    for (const Benchmark& benchmark : project.benchmarks)
        known << benchmark.name;
    known.removeAll("");
    Subjects subjects;
    for (const QString& word : words) {
        if (known.contains(word)) {
            subjects.names << word;
        } else if (QFileInfo(word).isFile()) {
            subjects.files << word;
        } else {
            const QStringList files = glob(QDir::isAbsolutePath(word) ? "" : ".", word.split('/', Qt::SkipEmptyParts), isPythonFile(word));
            const QStringList names =
                files.isEmpty() ? known.filter(QRegularExpression::fromWildcard(word, Qt::CaseSensitive)) : QStringList();
            if (files.isEmpty() && names.isEmpty())
                throw InputError(text("\"{}\" matches no kernel file and no benchmark.{}{}", word, suggestion(word, known),
                    known.isEmpty() ? "" : text(" The benchmarks are: {}.", known.join(", "))));
            subjects.files << files;
            subjects.names << names;
        }
    }
    for (QString& file : subjects.files)
        file = project.folder.relativeFilePath(QFileInfo(file).absoluteFilePath());
    subjects.files.removeDuplicates();
    return subjects;
}

Project withChoices(Project project, const Subjects& subjects, bool all, const Selection& selection)
{
    const Node* written = project.document.find("benchmarks");
    Node list{.kind = Node::Kind::List, .key = "benchmarks"};
    std::vector<bool> chosen;
    for (Node& benchmark : written != nullptr ? asList(*written) : std::vector<Node>()) {
        chosen.push_back(all || isNamed(benchmark, subjects));
        list.children.push_back(std::move(benchmark));
    }
    for (const QString& file : subjects.files) {
        if (std::ranges::count(list.children, file, namelessFile) > 0)
            continue;
        if (selection.reference.isEmpty())
            list.children.emplace_back().set(scalar("source", file, {}));
        else
            list.children.push_back(
                kernelBenchEntry(file, project.folder.relativeFilePath(QFileInfo(selection.reference).absoluteFilePath())));
        chosen.push_back(true);
    }
    for (size_t i = 0; i < chosen.size(); ++i)
        if (chosen[i] && list.children[i].find("run") == nullptr)
            applyFlags(list.children[i], selection, false);
    project.document.set(list);
    project = Project::read(project.document, project.folder);

    std::vector<Benchmark> read = std::exchange(project.benchmarks, {});
    for (size_t i = 0; i < chosen.size(); ++i)
        if (chosen[i])
            project.benchmarks.push_back(std::move(read[i]));
    sendWorkTreeHeaders(project);
    return project;
}

Project select(Project project, const Selection& selection, const std::stop_token& stop)
{
    const Subjects subjects = resolve(selection.subjects, project);
    if (!selection.reference.isEmpty() && subjects.files.isEmpty())
        throw InputError(
            {"--reference"}, "name the file that holds ModelNew too. For a benchmark of gpuci.yml, give it the key reference.");
    for (Node& list : project.document.children)
        if (list.key == "benchmarks")
            for (Node& benchmark : list.children)
                if (selection.subjects.isEmpty() || isNamed(benchmark, subjects))
                    runMatrixScripts(benchmark, project.folder, project.timeout, stop);
    const QStringList bypassed = bypassWarnings(project, subjects);
    project = withChoices(project, subjects, selection.subjects.isEmpty(), selection);
    project.warnings << bypassed;
    if (project.benchmarks.empty())
        throw InputError("there is nothing to run. Name a kernel file, or add benchmarks to gpuci.yml (gpuci-app init writes one).");

    narrow(project, selection);
    for (const QString& name : selection.variants)
        if (std::ranges::none_of(
                project.benchmarks, [&](const Benchmark& each) { return std::ranges::count(each.variants, name, &Variant::name) > 0; }))
            throw InputError(text("--variant {} matches no variant of the chosen benchmarks", name));
    return project;
}

void narrow(Project& project, const Selection& selection)
{
    project.leastRuns = std::max(project.leastRuns, selection.leastRuns.value_or(0));
    project.leastWarmup = std::max(project.leastWarmup, selection.leastWarmup.value_or(0));
    Parameters only;
    QStringList variants = selection.variants;
    for (const QString& param : selection.params) {
        if (!param.contains('='))
            throw InputError({"--param " + param}, "write NAME=VALUE");
        if (param.startsWith("variant="))
            variants << param.section('=', 1);
        else
            only.push_back({param.section('=', 0, 0), param.section('=', 1)});
    }
    for (Benchmark& benchmark : project.benchmarks) {
        const bool hasParameters = std::ranges::all_of(only, [&](const Parameter& parameter) {
            return std::ranges::any_of(
                benchmark.variants, [&](const Variant& variant) { return variant.matrix.names().contains(parameter.name); });
        });
        std::erase_if(benchmark.variants,
            [&](const Variant& variant) { return !hasParameters || !(variants.isEmpty() || variants.contains(variant.name)); });
        for (Variant& variant : benchmark.variants)
            variant.matrix.only = only;
    }
    std::erase_if(project.benchmarks, [](const Benchmark& benchmark) { return benchmark.variants.empty(); });
}

void narrowBaseline(Project& project, Selection selection)
{
    const QStringList params = std::exchange(selection.params, selection.params.filter(QRegularExpression("^variant=")));
    narrow(project, selection);
    for (Benchmark& benchmark : project.benchmarks)
        for (Variant& variant : benchmark.variants)
            for (const QString& param : params)
                variant.matrix.only.push_back({param.section('=', 0, 0), param.section('=', 1)});
}

std::vector<Target> knownTargets(Project& project)
{
    std::vector<Target> targets = project.targets;
    for (Target& own : readInventory(project.warnings))
        if (std::ranges::count(targets, own.name, &Target::name) == 0)
            targets.push_back(std::move(own));
    if (targets.empty())
        targets.push_back(Target::local());
    return targets;
}

std::vector<Target> selectTargets(Project& project, const QStringList& words)
{
    if (words.isEmpty())
        return project.targets.empty() ? knownTargets(project) : project.targets;
    std::vector<Target> targets = knownTargets(project);
    if (words.contains("local", Qt::CaseInsensitive)
        && std::ranges::none_of(targets, [](const Target& target) { return target.answersTo("local"); }))
        targets.push_back(Target::local());
    return chooseTargets(targets, words);
}

} // namespace gpuci
