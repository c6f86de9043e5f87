#include "core/programs/settings/program_reader.h"

#include "core/format/units.h"
#include "core/programs/settings/quantity.h"
#include "remote/shell.h"

#include <QDir>

namespace gpuci {
namespace {

QRegularExpression asPattern(const Node& node)
{
    QRegularExpression pattern(asText(node), QRegularExpression::MultilineOption);
    if (node.value.isEmpty() || !pattern.isValid())
        throw InputError(node.where,
            text("\"{}\" is not a regular expression ({}). Put \\ before any of ()[]{{}}.*+?^$| that is meant as itself.", node.value,
                node.value.isEmpty() ? "it is empty" : pattern.errorString()));
    return pattern;
}

std::vector<int> asExitCodes(const Node& node)
{
    std::vector<int> codes;
    for (const Node& item : asList(node)) {
        codes.push_back(asCount(item, 0));
        if (codes.back() > 255)
            throw InputError(item.where, "an exit code lies between 0 and 255");
    }
    return codes;
}

std::vector<Node> itemsOf(Fields& fields, const QString& key)
{
    return fields.read(key, asList).value_or(std::vector<Node>());
}

Parameters readStepVariables(Fields& fields)
{
    Parameters env;
    for (const Node& entry : fields.entries("env")) {
        if (!remote::isVariableName(entry.key))
            throw InputError(entry.where, text("\"{}\" cannot name a variable. Use letters, digits and _.", entry.key));
        env.push_back({entry.key, entry.kind == Node::Kind::Null ? QString() : asText(entry)});
    }
    return env;
}

Parameters asDataLinks(const Node& node)
{
    const bool named = node.kind == Node::Kind::Map;
    Parameters links;
    for (const Node& entry : named ? node.children : asList(node)) {
        const QString path = asText(entry);
        const QString name = QDir::cleanPath(named ? entry.key : QDir::cleanPath(path).section('/', -1));
        if (!path.startsWith('/') && !path.startsWith("~/") && !path.startsWith('$'))
            throw InputError(entry.where, "data lies on the host, so its path starts with /, ~/ or a $VARIABLE. To send it, use files.");
        if (!isInside(name, {.where = {}, .files = {}, .data = links, .step = {}}))
            throw InputError(entry.where, text("data cannot appear as \"{}\". Give it a name of its own: data: {{name: path}}.", name));
        links.push_back({name, path});
    }
    return links;
}

BuildSpec readOwnBuild(Fields& fields)
{
    const Node* files = fields.find("files");
    return {files != nullptr ? files->where : Location(), fields.texts("files"), fields.read("data", asDataLinks).value_or(Parameters()),
        {fields.text("build").trimmed(), readStepVariables(fields), fields.read("build_timeout", asSeconds)}};
}

BuildSpec readBuildSpec(Fields& fields, const std::vector<Node>& benchmarks, QStringList& warnings)
{
    BuildSpec own = readOwnBuild(fields);
    const Node* from = fields.find("build_from");
    if (from == nullptr)
        return own;
    if (!own.files.isEmpty() || !own.data.empty() || !own.step.command.isEmpty() || own.step.timeout)
        throw InputError(from->where, "build_from takes files, data, build and build_timeout from the other benchmark. Remove them here.");
    QStringList names;
    for (const Node& other : benchmarks) {
        const Node* name = other.find("name");
        if (name == nullptr || (other.find("build") == nullptr && other.find("files") == nullptr))
            continue;
        names << name->value;
        if (name->value == asText(*from)) {
            Fields theirs(other, warnings);
            return readOwnBuild(theirs);
        }
    }
    throw InputError(from->where, text("build_from must name a benchmark that has build or files.{}", suggestion(from->value, names)));
}

/// It is removed before each run, so that an earlier run's can never pass for this one's.
QString readWrittenFile(Fields& fields, const QString& key, const BuildSpec& build)
{
    const Node* node = fields.find(key);
    if (node != nullptr && !isInside(asText(*node), build))
        throw InputError(node->where, text("{} must be a file that the program writes in its own folder, such as out.txt", key));
    return fields.text(key);
}

void readReference(const Node& node, Metric& metric)
{
    const auto reference = readQuantity(asText(node));
    if (!reference || reference->value == 0)
        throw InputError(node.where, text("reference must be a number other than 0, such as 7.92 or 42ms, but is \"{}\"", node.value));
    if (metric.unit.isEmpty())
        metric.unit = withoutMultiple(reference->unit);
    const auto convert = reference->unit.isEmpty() ? Conversion() : conversionOfPrinted(reference->unit, metric.unit);
    if (!convert)
        throw InputError(
            node.where, text("the reference is in {}, which cannot be converted to the unit {}", reference->unit, metric.unit));
    metric.reference = (*convert)(reference->value);
}

MetricSpec readMetric(const Node& node, const BuildSpec& build, const QStringList& parameters, QStringList& warnings)
{
    enum class Kind { Figure, Counter, Wall };
    static const QRegularExpression wallName("^(time$|wall)", QRegularExpression::CaseInsensitiveOption);

    Fields fields(node, warnings);
    MetricSpec spec;
    Metric& metric = spec.metric;
    metric.name = asText(fields.require("name", "a metric"));
    const auto kind =
        fields.read("kind", [](const Node& each) { return static_cast<Kind>(asChoice(each, {"figure", "counter", "wall"})); });
    spec.pattern = fields.read("pattern", asPattern);
    spec.file = readWrittenFile(fields, "file", build);
    spec.take = static_cast<MetricSpec::Take>(
        fields.read("take", [](const Node& each) { return asChoice(each, {"each", "first", "last", "all"}); }).value_or(0));
    metric.counter = kind == Kind::Counter;
    metric.unit = fields.read("unit", asText).value_or(spec.pattern ? "" : "s");
    const auto better = fields.read("better", [](const Node& each) { return static_cast<Better>(asChoice(each, betterNames)); });
    metric.better = better.value_or(Better::Lower);
    spec.betterIsStated = better.has_value();
    metric.threshold = fields.read("threshold", asPercent);
    if (const Node* reference = fields.find("reference"))
        readReference(*reference, metric);
    fields.warnOfUnknownKeys();

    if (!spec.pattern && (!spec.file.isEmpty() || (kind != Kind::Wall && !metric.name.contains(wallName))))
        throw InputError(node.where, text("the metric {} needs \"pattern\", or kind: wall if it is the wall time", metric.name));
    if (spec.pattern && kind == Kind::Wall)
        throw InputError(node.where, "wall time is not read from the output. Remove pattern, or kind.");
    if (!spec.pattern && !conversionFactor("s", metric.unit))
        throw InputError(node.where, text("wall time cannot be given in {}. Use s, ms, us or ns.", metric.unit));
    if (metric.counter && (metric.reference || metric.threshold))
        throw InputError(node.where, "a counter is never judged. Remove reference and threshold, or kind.");
    if (spec.pattern && !spec.parameters().isEmpty() && spec.pattern->captureCount() == spec.parameters().size())
        throw InputError(node.where, "named groups become parameters, so the number needs a group too: (...) or (?<value>...)");
    for (const QString& name : spec.parameters())
        if (parameters.contains(name) || name == "variant" || name == "match")
            throw InputError(node.where, text("the pattern's group {} has the name of another parameter. Rename the group.", name));
    return spec;
}

/// Text is looked for as it stands, since "[ PASSED ]" as a pattern would match nearly anything.
TextPattern requiredText(const QString& wanted)
{
    static const QRegularExpression plainlyPattern(R"(^\^|\$$|\\[dsw]|[.\]][*+])");
    const bool pattern = wanted.contains(plainlyPattern) && QRegularExpression(wanted).isValid();
    return {wanted,
        QRegularExpression(QRegularExpression::escape(wanted) + (pattern ? '|' + wanted : ""), QRegularExpression::MultilineOption)};
}

ProgramCheck readCheck(const Node& node, const BuildSpec& build, QStringList& warnings)
{
    Fields fields(node, warnings);
    ProgramCheck check;
    check.where = node.where;
    check.exitCodes = fields.read("exit_code", asExitCodes).value_or(std::vector<int>());
    for (const QString& line : fields.texts("contains").join('\n').split('\n', Qt::SkipEmptyParts))
        check.required.push_back(requiredText(line));
    for (const Node& item : itemsOf(fields, "matches"))
        check.required.push_back({item.value, asPattern(item)});
    for (const Node& item : itemsOf(fields, "rejects"))
        check.forbidden.push_back({item.value, asPattern(item)});
    check.golden = fields.text("golden");
    check.output = readWrittenFile(fields, "output", build);
    const auto absolute = fields.read("tolerance", asNumber);
    const auto relative = fields.read("rtol", asNumber);
    if (absolute || relative)
        check.tolerance = {absolute.value_or(0), relative.value_or(0)};
    fields.warnOfUnknownKeys();
    if (check.golden.isEmpty() && (check.tolerance || !check.output.isEmpty()))
        throw InputError(node.where, "output, tolerance and rtol go with \"golden\", the file that holds what is expected. Add it.");
    if (!check.any())
        throw InputError(
            node.where, "a program's check needs exit_code, contains, matches, rejects or golden. Add one, or check its spelling.");
    return check;
}

} // namespace

ProgramSpec readProgram(Fields& fields, const std::vector<Node>& benchmarks, const QStringList& parameters, QStringList& warnings)
{
    ProgramSpec program;
    const Node& run = fields.require("run", "a program");
    program.build = readBuildSpec(fields, benchmarks, warnings);
    program.run = {asText(run).trimmed(), readStepVariables(fields), {}};
    program.cleanup = {fields.text("cleanup").trimmed(), program.run.env, fields.read("cleanup_timeout", asSeconds)};
    program.measure = fields.read("measure", asBool).value_or(true);
    program.skipCodes = fields.read("skip_exit_code", asExitCodes).value_or(std::vector<int>());
    if (std::ranges::count(program.skipCodes, 0) > 0)
        throw InputError(fields.find("skip_exit_code")->where, "skip_exit_code cannot be 0, which means success");
    for (const Node& item : itemsOf(fields, "artifacts")) {
        if (!isInside(asText(item), {}))
            throw InputError(item.where, "artifacts lie in the program's own folder, such as build/*.log. Copy any other file there.");
        program.artifacts << item.value;
    }
    if (const Node* check = fields.find("check"))
        program.check = readCheck(*check, program.build, warnings);

    program.results = readWrittenFile(fields, "results", program.build);
    for (const Node& item : itemsOf(fields, "metrics")) {
        MetricSpec spec = readMetric(item, program.build, parameters, warnings);
        if (std::ranges::any_of(program.metrics, [&](const MetricSpec& other) { return other.metric.name == spec.metric.name; }))
            throw InputError(item.where, text("another metric is named {}. Rename one of them.", spec.metric.name));
        program.metrics.push_back(std::move(spec));
    }
    const bool declared = !program.metrics.empty() || !program.results.isEmpty();
    if (declared && !program.measure)
        throw InputError(
            fields.find("measure")->where, "measure: false runs it as a test, with no figures. Remove it, or metrics and results.");
    if (!declared && program.measure)
        program.metrics.emplace_back();
    return program;
}

} // namespace gpuci
