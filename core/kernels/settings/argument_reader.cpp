#include "core/kernels/settings/argument_reader.h"

#include "core/project/fields.h"

namespace gpuci {
namespace {

const QStringList bufferKeys{"size", "fill", "role", "type"};

FillSpec readFill(const Node& node, QStringList& warnings)
{
    using Kind = FillSpec::Kind;
    if (node.kind != Node::Kind::Map) {
        if (const qsizetype word = QStringList{"random", "index"}.indexOf(asText(node)); word >= 0)
            return {.kind = static_cast<Kind>(word)};
        return {.kind = Kind::Constant, .low = asExpression(node)};
    }
    Fields fields(node, warnings);
    FillSpec fill{.kind = Kind::File, .file = fields.text("file")};
    if (fill.file.isEmpty()) {
        const QString owner = "a fill without a file";
        fill = {.kind = Kind::Range, .low = asExpression(fields.require("min", owner)), .high = asExpression(fields.require("max", owner))};
    }
    fields.warnOfUnknownKeys();
    return fill;
}

} // namespace

ArgSpec readArgument(const Node& node, QStringList& warnings)
{
    ArgSpec spec;
    spec.name = node.key;
    spec.where = node.where;
    spec.null = node.kind == Node::Kind::Null;
    if (node.kind != Node::Kind::Map) {
        spec.value = asExpressions(node);
        return spec;
    }
    Fields fields(node, warnings);
    spec.size = fields.read("size", asExpression);
    spec.fill = fields.read("fill", [&](const Node& each) { return readFill(each, warnings); });
    spec.role =
        fields.read("role", [](const Node& each) { return static_cast<harness::Role>(asChoice(each, {"in", "inout", "out", "scratch"})); });
    spec.type = fields.read("type", [](const Node& each) { return static_cast<Element>(asChoice(each, elementNames)); });
    if (spec.fill && spec.role == harness::Role::Out)
        throw InputError(
            node.where, text("{} is an out buffer, which starts poisoned. To start it from its fill, use role: inout.", spec.name));
    fields.warnOfUnknownKeys();
    return spec;
}

void applyArgumentFlag(Node& args, const QString& flag)
{
    const Location where{"--arg " + flag};
    const QString path = flag.section('=', 0, 0);
    const QString name = path.section('.', 0, 0);
    const QString key = path.section('.', 1);
    if (!flag.contains('=') || name.isEmpty() || !(key.isEmpty() || bufferKeys.contains(key)))
        throw InputError(where, "write NAME=VALUE for a scalar, or NAME.size, NAME.fill, NAME.role or NAME.type for a buffer");

    Node value = parseYaml(flag.section('=', 1).toUtf8(), where.file);
    value.where = where;
    value.key = key;
    if (!key.isEmpty()) {
        const Node* known = args.find(name);
        Node buffer = known != nullptr && known->kind == Node::Kind::Map ? *known : Node{.where = where};
        buffer.set(value);
        value = buffer;
    }
    value.key = name;
    args.set(value);
}

} // namespace gpuci
