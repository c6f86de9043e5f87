#include "core/store/yaml_list.h"

#include "core/project/fields.h"

#include <QRegularExpression>
#include <yaml-cpp/emitter.h>

namespace gpuci {
namespace {

/// From the line `first` up to, but without, the line `end`.
struct LineRange {
    qsizetype first = 0;
    qsizetype end = 0;
};

qsizetype indentOf(const QByteArray& line)
{
    return std::ranges::find_if(line, [](char letter) { return letter != ' '; }) - line.begin();
}

bool hasContent(const QByteArray& line)
{
    return !line.trimmed().isEmpty() && !line.trimmed().startsWith('#');
}

bool startsEntry(const QByteArray& line)
{
    return line.trimmed() == "-" || line.trimmed().startsWith("- ");
}

QByteArray commentOf(const QByteArray& line)
{
    // A quote opens a string only where a value starts.
    static const QRegularExpression token(R"((?:^|[\[{,]|[:-] )\s*(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*')|(?<![^ \t])(#))");
    for (const QRegularExpressionMatch& match : token.globalMatch(QString::fromLatin1(line)))
        if (match.hasCaptured(1))
            return line.sliced(match.capturedStart(1));
    return {};
}

/// A key or an entry with all that belongs to it. Comments after its last value belong to what follows.
LineRange spanAt(const QByteArrayList& lines, qsizetype first)
{
    const qsizetype indent = indentOf(lines[first]);
    LineRange span{first, first + 1};
    for (qsizetype i = span.end; i < lines.size(); ++i) {
        if (!hasContent(lines[i]))
            continue;
        const bool flush = indentOf(lines[i]) == indent
            && ((startsEntry(lines[i]) && !startsEntry(lines[first])) || QByteArray("]}").contains(lines[i][indent]));
        if (indentOf(lines[i]) <= indent && !flush)
            break;
        span.end = i + 1;
    }
    return span;
}

std::optional<LineRange> findKey(const QByteArrayList& lines, const QString& key, qsizetype indent)
{
    const QRegularExpression pattern(text(R"(^ {{{}}}(["']?){}\1\s*:(\s|$))", indent, QRegularExpression::escape(key)));
    const auto found = std::ranges::find_if(lines, [&](const QByteArray& line) { return QString::fromUtf8(line).contains(pattern); });
    return found == lines.end() ? std::nullopt : std::optional(spanAt(lines, found - lines.begin()));
}

std::vector<LineRange> entriesIn(const QByteArrayList& lines, const std::optional<LineRange>& list)
{
    std::vector<LineRange> spans;
    for (qsizetype i = list ? list->first + 1 : 0; list && i < list->end; ++i)
        if (startsEntry(lines[i]))
            i = spans.emplace_back(spanAt(lines, i)).end - 1;
    return spans;
}

QByteArrayList indented(const QString& words, qsizetype indent)
{
    QByteArrayList lines;
    for (const QString& line : words.split('\n', Qt::SkipEmptyParts))
        lines << (line.trimmed().isEmpty() ? QByteArray() : QByteArray(indent, ' ') + line.toUtf8());
    return lines;
}

/// Whether the deeper lines that follow are text, in which # starts no comment.
bool opensScript(const QByteArray& line)
{
    static const QRegularExpression indicator(R"([:-] +[|>][-+\d]*\s*$)");
    return QString::fromUtf8(line.chopped(commentOf(line).size())).contains(indicator);
}

QByteArray keyOf(const QByteArray& line)
{
    return line.left(line.indexOf(':') + 1).trimmed();
}

/// The lines with `fresh` in place of the span. Its comments stay, each beside its key if that still has a line.
QByteArrayList spliced(const QByteArrayList& lines, LineRange span, QByteArrayList fresh)
{
    for (qsizetype i = span.first; i < span.end; ++i) {
        const QByteArray comment = commentOf(lines[i]);
        const auto hasKey = [key = keyOf(lines[i].chopped(comment.size()))](
                                const QByteArray& line) { return !key.isEmpty() && keyOf(line) == key && commentOf(line).isEmpty(); };
        const auto home = i == span.first ? fresh.begin() : std::ranges::find_if(fresh, hasKey);
        if (!comment.isEmpty() && home != fresh.end())
            *home += "  " + comment;
        else if (!comment.isEmpty())
            fresh << QByteArray(indentOf(lines[span.first]), ' ') + comment;
        if (const qsizetype indent = indentOf(lines[i]) + (startsEntry(lines[i]) ? 2 : 0); opensScript(lines[i]))
            while (i + 1 < span.end && (lines[i + 1].trimmed().isEmpty() || indentOf(lines[i + 1]) > indent))
                ++i;
    }
    return lines.first(span.first) + fresh + lines.sliced(span.end);
}

bool same(const Node& a, const Node& b)
{
    if (a.kind != b.kind || a.value != b.value || a.children.size() != b.children.size())
        return false;
    if (a.kind != Node::Kind::Map)
        return std::ranges::equal(a.children, b.children, same);
    return std::ranges::all_of(
        a.children, [&](const Node& child) { return b.find(child.key) != nullptr && same(child, *b.find(child.key)); });
}

QString asKey(const QString& key)
{
    return asInlineYaml({.kind = Node::Kind::Scalar, .value = key});
}

/// Several lines of text that a | block holds exactly.
bool isScript(const Node& node)
{
    static const QRegularExpression plain(R"(\A\S[^\n]*\n(?:\n*[^\n]*\S[^\n]*\n?)+\z)");
    static const QRegularExpression control(R"([^\n\t\P{Cc}])");
    return node.value.contains(plain) && !node.value.contains(control);
}

bool holdsScript(const Node& node)
{
    return isScript(node) || (node.kind == Node::Kind::Map && std::ranges::any_of(node.children, holdsScript));
}

/// On one line, unless it holds a script or is a map that holds maps.
QString asPair(const Node& child)
{
    const auto isMap = [](const Node& each) { return each.kind == Node::Kind::Map; };
    const bool nested = isMap(child) && (child.key == "variants" || child.key == "args") && std::ranges::any_of(child.children, isMap);
    if (!nested && !holdsScript(child))
        return asKey(child.key) + ": " + asInlineYaml(child);
    QString lines = asKey(child.key) + ':';
    if (isScript(child))
        lines += child.value.endsWith('\n') ? " |\n" + child.value.chopped(1) : " |-\n" + child.value;
    for (const Node& each : child.children)
        lines += '\n' + asPair(each);
    return lines.replace('\n', "\n  ");
}

qsizetype indentOfKeys(const QByteArrayList& lines)
{
    const auto first = std::ranges::find_if(lines, hasContent);
    return first == lines.end() ? -1 : indentOf(*first);
}

bool opensBlock(const QByteArray& line)
{
    static const QRegularExpression bare(R"(:\s*(&\S+\s*)?$)");
    return QString::fromUtf8(line.chopped(commentOf(line).size())).contains(bare);
}

/// The lines of a list that has a value to a line. A value that stays keeps its line, and the comments above it.
QByteArrayList withValuesChanged(const QByteArrayList& lines, const Node& before, const Node& after)
{
    std::vector<QByteArrayList> blocks(1);
    for (const QByteArray& line : lines) {
        blocks.back() << line;
        if (hasContent(line))
            blocks.emplace_back();
    }
    QByteArrayList changed;
    for (const Node& value : after.children) {
        const auto old = std::ranges::find_if(before.children, [&](const Node& each) { return same(each, value); });
        const QByteArrayList kept = std::exchange(blocks[static_cast<size_t>(old - before.children.begin())], {});
        changed << (kept.isEmpty() ? indented("- " + asInlineYaml(value), indentOfKeys(lines)) : kept);
    }
    for (const QByteArrayList& gone : blocks)
        changed << spliced(gone, {0, gone.size()}, {});
    return changed;
}

/// The lines of a map that has a key to a line, with only the keys that differ written anew, at any depth.
QByteArrayList withKeysChanged(QByteArrayList lines, qsizetype indent, const Node& before, const Node& after)
{
    for (size_t i = 0; i < after.children.size(); ++i) {
        const Node& child = after.children[i];
        const Node* old = before.find(child.key);
        if (old == nullptr && i < before.children.size() && after.find(before.children[i].key) == nullptr && indent > 0)
            if (const Node& former = before.children[i];
                former.kind == child.kind && (child.kind == Node::Kind::Map || same(former, child)))
                old = &former;
        const std::optional<LineRange> span = findKey(lines, old != nullptr ? old->key : child.key, indent);
        if (span && old != nullptr && old->key != child.key)
            lines[span->first].replace(indent, lines[span->first].indexOf(':') - indent, asKey(child.key).toUtf8());
        if (old != nullptr && same(*old, child) && (span || old->key == child.key))
            continue;
        const QByteArrayList inner = span ? lines.sliced(span->first + 1, span->end - span->first - 1) : QByteArrayList();
        if (old != nullptr && old->kind == Node::Kind::Map && child.kind == Node::Kind::Map && !child.children.empty() && !inner.isEmpty()
            && opensBlock(lines[span->first]) && !inner.first().trimmed().startsWith('{'))
            lines = lines.first(span->first + 1) + withKeysChanged(inner, indentOfKeys(inner), *old, child) + lines.sliced(span->end);
        else if (old != nullptr && old->kind == Node::Kind::List && child.kind == Node::Kind::List && !child.children.empty()
            && !inner.isEmpty() && std::ranges::count_if(inner, hasContent) == std::ssize(old->children)
            && std::ranges::count_if(inner, startsEntry) == std::ssize(old->children))
            lines = lines.first(span->first + 1) + withValuesChanged(inner, *old, child) + lines.sliced(span->end);
        else
            lines = spliced(lines, span.value_or(LineRange{lines.size(), lines.size()}), indented(asPair(child), indent));
    }
    for (const Node& child : before.children)
        if (const auto span = findKey(lines, child.key, indent); span && after.find(child.key) == nullptr)
            lines = spliced(lines, *span, {});
    return lines;
}

QByteArrayList withEntryChanged(QByteArrayList lines, const Node& before, const Node& after)
{
    const qsizetype dash = indentOf(lines.first());
    lines.first()[dash] = ' ';
    const qsizetype indent = indentOfKeys(lines) < 0 ? dash + 2 : indentOfKeys(lines);
    lines = withKeysChanged(lines, indent, before, after);
    if (const auto first = std::ranges::find_if(lines, hasContent); first != lines.end() && indent > dash)
        (*first)[dash] = '-';
    return lines;
}

QStringList anchorsIn(const QByteArrayList& lines, LineRange span, char sign)
{
    const QRegularExpression name(text(R"((?:^|[\s\[{{,])[{}]([^\s\[\]{{}},]+))", sign));
    QStringList names;
    for (const QRegularExpressionMatch& match :
        name.globalMatch(QString::fromUtf8(lines.sliced(span.first, span.end - span.first).join('\n'))))
        names << match.captured(1);
    return names;
}

/// Writes out in full each entry that takes values from the one at `position`, so that a change to that stays its own.
QByteArrayList withHeirsWrittenOut(
    QByteArrayList lines, const std::vector<LineRange>& spans, const std::vector<Node>& entries, size_t position)
{
    QStringList anchors = anchorsIn(lines, spans[position], '&');
    std::vector<size_t> heirs;
    for (size_t i = position + 1; i < spans.size(); ++i) {
        if (std::ranges::any_of(anchorsIn(lines, spans[i], '*'), [&](const QString& name) { return anchors.contains(name); })) {
            heirs.insert(heirs.begin(), i);
            anchors << anchorsIn(lines, spans[i], '&');
        }
    }
    for (const size_t i : heirs)
        lines = spliced(lines, spans[i], indented(asListEntry(entries[i]), indentOf(lines[spans[i].first])));
    return lines;
}

void write(YAML::Emitter& out, const Node& node)
{
    if (node.kind == Node::Kind::Null) {
        out << YAML::Null;
    } else if (node.kind == Node::Kind::Scalar) {
        out << node.value.toStdString();
    } else {
        const bool map = node.kind == Node::Kind::Map;
        out << YAML::Flow << (map ? YAML::BeginMap : YAML::BeginSeq);
        for (const Node& child : node.children) {
            if (map)
                out << child.key.toStdString();
            write(out, child);
        }
        out << (map ? YAML::EndMap : YAML::EndSeq);
    }
}

} // namespace

QString asInlineYaml(const Node& value)
{
    // Written inside a list, where more needs quotes, so that the result is valid anywhere.
    YAML::Emitter out;
    write(out, {.kind = Node::Kind::List, .children = {value}});
    return QString(out.c_str()).sliced(1).chopped(1).trimmed();
}

QString asListEntry(const Node& map)
{
    QString lines;
    for (const Node& child : map.children)
        lines += (lines.isEmpty() ? "- " : "  ") + asPair(child).replace('\n', "\n  ") + '\n';
    return lines;
}

YamlList::YamlList(const QByteArray& content, QString file, QString key)
    : m_file(std::move(file))
    , m_key(std::move(key))
    , m_document(parseYaml(content, m_file))
    , m_byteOrderMark(content.startsWith("\xEF\xBB\xBF") ? content.first(3) : QByteArray())
    , m_lineEnd(content.contains("\r\n") ? "\r\n" : "\n")
    , m_lines(content.sliced(m_byteOrderMark.size()).replace("\r\n", "\n").split('\n'))
{
    if (m_lines.last().isEmpty())
        m_lines.removeLast();
    if (const Node* list = m_document.find(m_key); list != nullptr && list->kind != Node::Kind::Null)
        m_entries = asList(*list);
}

QByteArray YamlList::appended(const QString& entries) const
{
    std::vector<Node> all = m_entries;
    std::ranges::copy(parseYaml(entries.toUtf8(), "the new entry").children, std::back_inserter(all));
    const auto list = findKey(m_lines, m_key, 0);
    const std::vector<LineRange> spans = entriesIn(m_lines, list);
    if (!list)
        return firstThatGives(all, {m_lines + indented(m_key + ':', 0) + indented(entries, 2)});
    const qsizetype indent = spans.empty() ? 2 : indentOf(m_lines[spans.back().first]);
    qsizetype end = list->end;
    // Indented comments close the last entry, or are examples in an empty list.
    while (end < m_lines.size() && !hasContent(m_lines[end]) && indentOf(m_lines[end]) > (spans.empty() ? 0 : indent))
        ++end;
    return firstThatGives(all, {spliced(m_lines, {end, end}, indented(entries, indent))});
}

QByteArray YamlList::replaced(size_t position, const Node& entry) const
{
    std::vector<Node> all = m_entries;
    all.at(position) = entry;
    const std::vector<LineRange> spans = entriesIn(m_lines, findKey(m_lines, m_key, 0));
    if (spans.size() != m_entries.size())
        return firstThatGives(all, {});
    const LineRange span = spans[position];
    const QByteArrayList own = m_lines.sliced(span.first, span.end - span.first);
    const QByteArrayList changed = withEntryChanged(own, m_entries[position], entry);
    const QByteArrayList anew = indented(asListEntry(entry), indentOf(own.first()));
    const QByteArrayList alone = withHeirsWrittenOut(m_lines, spans, m_entries, position);
    return firstThatGives(all,
        {m_lines.first(span.first) + changed + m_lines.sliced(span.end), alone.first(span.first) + changed + alone.sliced(span.end),
            spliced(alone, span, anew)});
}

QByteArray YamlList::removed(size_t position) const
{
    std::vector<Node> all = m_entries;
    all.erase(all.begin() + static_cast<ptrdiff_t>(position));
    const std::vector<LineRange> spans = entriesIn(m_lines, findKey(m_lines, m_key, 0));
    if (spans.size() != m_entries.size())
        return firstThatGives(all, {});
    return firstThatGives(all, {spliced(withHeirsWrittenOut(m_lines, spans, m_entries, position), spans[position], {})});
}

/// Tries the edited files in turn, and last writes the whole list anew, which also serves one in [brackets].
QByteArray YamlList::firstThatGives(const std::vector<Node>& entries, std::vector<QByteArrayList> attempts) const
{
    QByteArrayList fresh = indented(m_key + ':', 0);
    for (const Node& entry : entries)
        fresh << indented(asListEntry(entry), 2);
    if (const auto list = findKey(m_lines, m_key, 0))
        attempts.push_back(spliced(m_lines, *list, fresh));
    Node wanted = m_document;
    wanted.set({.kind = entries.empty() ? Node::Kind::Null : Node::Kind::List, .key = m_key, .children = entries});
    for (const QByteArrayList& lines : attempts) {
        QByteArray content = m_byteOrderMark + lines.join(m_lineEnd) + m_lineEnd;
        try {
            if (same(parseYaml(content, m_file), wanted))
                return content;
        } catch (const InputError&) {
            continue;
        }
    }
    throw InputError(
        {m_file}, text("{} cannot be changed without disturbing the rest of this file, so it was left as it is. Edit it by hand.", m_key));
}

} // namespace gpuci
