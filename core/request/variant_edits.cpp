#include "core/request/variant_edits.h"

#include "core/project/benchmark_reader.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

Node word(const QString& key, const QString& value)
{
    return {.kind = Node::Kind::Scalar, .key = key, .value = value};
}

Node mapAt(const Node& parent, const QString& key)
{
    const Node* found = parent.find(key);
    return found != nullptr && found->kind == Node::Kind::Map ? *found : Node{.kind = Node::Kind::Map, .key = key};
}

QString wordAt(const Node& parent, const QString& key)
{
    const Node* found = parent.find(key);
    return found != nullptr ? found->value : QString();
}

bool isCheckedAgainst(const Node& node, const QString& name)
{
    return wordAt(mapAt(node, "check"), "against") == name;
}

void checkAgainst(Node& node, const QString& name)
{
    Node check = mapAt(node, "check");
    check.set(word("against", name));
    node.set(check);
}

void makeFirstVariant(Node& entry)
{
    const bool program = entry.find("run") != nullptr;
    Node first{.kind = Node::Kind::Map, .key = "first"};
    for (const QString key : {"kernel", "call", "init", "run"}) {
        if (const Node* found = entry.find(key)) {
            first.key = key == "kernel" || key == "call" ? bareName(found->value) : first.key;
            first.set(*found);
            entry.remove(key);
        }
    }
    if (entry.find("name") == nullptr)
        entry.children.insert(entry.children.begin(), word("name", first.key));
    if (entry.find("check") == nullptr && !program)
        checkAgainst(entry, first.key);
    entry.set(word("relative_to", first.key));
    entry.set({.kind = Node::Kind::Map, .key = "variants", .children = {first}});
}

} // namespace

QStringList variantNames(const Node& entry)
{
    QStringList names;
    std::ranges::transform(mapAt(entry, "variants").children, std::back_inserter(names), &Node::key);
    return names;
}

QString bareName(const QString& function)
{
    static const QRegularExpression rest(R"(\s*[<(].*)");
    return QString(function).remove(rest).section("::", -1).trimmed();
}

const Draft* draftOf(const Node& merged, const std::vector<Draft>& drafts)
{
    const QString kernel = wordAt(merged, isPythonFile(wordAt(merged, "source")) ? "call" : "kernel");
    const auto found = std::ranges::max_element(
        drafts, {}, [&](const Draft& each) { return std::pair(bareName(each.kernel) == bareName(kernel), each.kernel == kernel); });
    return found != drafts.end() && bareName(found->kernel) == bareName(kernel) && found->source == wordAt(merged, "source") ? &*found
                                                                                                                             : nullptr;
}

Node entryOf(const Draft& draft)
{
    return parseYaml(draft.toYaml().toUtf8(), "the draft").children.at(0);
}

QString addVariant(Node& entry, const QString& wanted, Node overrides)
{
    if (variantNames(entry).isEmpty())
        makeFirstVariant(entry);
    Node variants = mapAt(entry, "variants");
    overrides.kind = Node::Kind::Map;
    overrides.key = wanted;
    for (int copy = 2; variants.find(overrides.key) != nullptr; ++copy)
        overrides.key = text("{}-{}", wanted, copy);
    variants.set(overrides);
    entry.set(variants);
    return overrides.key;
}

Node overridesFor(const Draft& kernel, const Node& entry, const std::vector<Draft>& drafts)
{
    const Node drafted = entryOf(kernel);
    Node overrides;
    if (wordAt(entry, "source") != kernel.source)
        overrides.set(*drafted.find("source"));
    if (const Node* named = drafted.find(kernel.entryKey()))
        overrides.set(*named);
    for (const QString key : {"matrix", "args"}) {
        Node own = mapAt(drafted, key);
        std::erase_if(own.children, [&](const Node& each) { return mapAt(entry, key).find(each.key) != nullptr; });
        if (!own.children.empty())
            overrides.set(own);
    }
    // The user's launch stands for any kernel that would have been given the same one.
    const Node variants = mapAt(entry, "variants");
    const Node first = variants.children.empty() ? entry : overlay(entry, variants.children.front());
    const Draft* model = draftOf(first, drafts);
    const bool alike = model != nullptr && model->block == kernel.block && model->grid == kernel.grid;
    for (const QString key : {"block", "grid", "shared"}) {
        const Node* value = (alike && (key != "shared" || model->shared == kernel.shared) ? first : drafted).find(key);
        if (value != nullptr && (entry.find(key) == nullptr || toYaml(*entry.find(key)) != toYaml(*value)))
            overrides.set(*value);
    }
    return overrides;
}

void renameVariant(Node& entry, const QString& name, const QString& newName)
{
    Node variants = mapAt(entry, "variants");
    for (Node& variant : variants.children) {
        variant.key = variant.key == name ? newName : variant.key;
        if (isCheckedAgainst(variant, name))
            checkAgainst(variant, newName);
    }
    entry.set(variants);
    if (isCheckedAgainst(entry, name))
        checkAgainst(entry, newName);
    if (wordAt(entry, "relative_to") == name)
        entry.set(word("relative_to", newName));
}

void removeVariant(Node& entry, const QString& name)
{
    Node variants = mapAt(entry, "variants");
    variants.remove(name);
    if (variants.children.empty())
        throw InputError("a benchmark needs one variant. To remove the last, remove the benchmark.");
    const auto needsIt = [&](const Node& variant) { return isCheckedAgainst(overlay(entry, variant), name); };
    if (std::ranges::any_of(variants.children, needsIt))
        throw InputError(text("the others are checked against {}. Choose another reference first.", name));
    entry.set(variants);
    if (wordAt(entry, "relative_to") == name)
        entry.remove("relative_to");
}

} // namespace gpuci
