#include "core/store/inventory.h"

#include "core/project/target.h"
#include "core/store/yaml_list.h"

#include <QRegularExpression>

namespace gpuci::inventory {
namespace {

YamlList read()
{
    const QString path = inventoryPath();
    return {QFileInfo::exists(path) ? readInputFile(path, documentLimitMebibytes) : QByteArray(), path, "targets"};
}

QStringList namesOf(const std::vector<Node>& entries)
{
    QStringList names;
    QStringList warnings;
    for (const Target& target : readTargets({.kind = Node::Kind::List, .children = entries}, QFileInfo(inventoryPath()).dir(), warnings))
        names << target.name;
    return names;
}

size_t positionOf(const QString& name, const YamlList& list)
{
    const qsizetype position = namesOf(list.entries()).indexOf(name);
    if (position < 0)
        throw InputError({inventoryPath()}, text("it no longer holds a machine named {}", name));
    return static_cast<size_t>(position);
}

void requireValid(const Node& machine, const QStringList& taken)
{
    if (const QString name = namesOf({machine}).first(); taken.contains(name))
        throw InputError(text("another machine is named {}. Choose another name.", name));
}

void collectAliases(const QString& path, const QDir& base, QStringList& seen, QStringList& aliases)
{
    static const QRegularExpression directive(R"(^\s*(host|include)(?:\s*=\s*|\s+)(.*))", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression word(R"re("([^"]*)"|(\S+))re");
    static const QRegularExpression pattern("[*?!]");
    const QString canonical = QFileInfo(path).canonicalFilePath();
    if (canonical.isEmpty() || seen.contains(canonical))
        return;
    seen << canonical;
    for (const QString& line : QString::fromUtf8(readInputFile(path, documentLimitMebibytes)).remove(QChar::ByteOrderMark).split('\n')) {
        const QRegularExpressionMatch found = directive.match(line);
        for (const QRegularExpressionMatch& match : word.globalMatch(found.captured(2))) {
            const QString value = match.captured(match.lastCapturedIndex());
            if (value.startsWith('#'))
                break;
            if (found.captured(1).toLower() == "include") {
                const QFileInfo files(value.startsWith("~/") ? QDir::home().filePath(value.sliced(2)) : base.filePath(value));
                for (const QFileInfo& file : files.dir().entryInfoList({files.fileName()}, QDir::Files | QDir::CaseSensitive, QDir::Name))
                    collectAliases(file.filePath(), base, seen, aliases);
            } else if (!value.isEmpty() && !value.contains(pattern)) {
                aliases << value;
            }
        }
    }
}

} // namespace

Node entry(const QString& name)
{
    const YamlList list = read();
    return list.entries()[positionOf(name, list)];
}

void add(const std::vector<Node>& machines)
{
    const YamlList list = read();
    const QStringList taken = namesOf(list.entries());
    QString entries;
    for (const Node& machine : machines) {
        requireValid(machine, taken);
        entries += asListEntry(machine);
    }
    writeFile(inventoryPath(), list.appended(entries));
}

void change(const QString& name, const Node& before, const Node& after)
{
    const YamlList list = read();
    const size_t position = positionOf(name, list);
    Node machine = list.entries()[position];
    for (const Node& child : before.children)
        if (after.find(child.key) == nullptr)
            machine.remove(child.key);
    for (const Node& child : after.children)
        if (const Node* old = before.find(child.key); old == nullptr || toYaml(*old) != toYaml(child))
            machine.set(child);

    QStringList taken = namesOf(list.entries());
    taken.removeAll(name);
    requireValid(machine, taken);
    writeFile(inventoryPath(), list.replaced(position, machine));
}

void remove(const QString& name)
{
    const YamlList list = read();
    writeFile(inventoryPath(), list.removed(positionOf(name, list)));
}

QStringList sshAliases(const QString& configFile)
{
    QStringList seen;
    QStringList aliases;
    collectAliases(configFile, QFileInfo(configFile).dir(), seen, aliases);
    aliases.removeDuplicates();
    return aliases;
}

} // namespace gpuci::inventory
