#include "core/store/yaml_list.h"

#include "core/project/fields.h"

#include <QRegularExpression>
#include <yaml-cpp/emitter.h>

namespace gpuci {
namespace {

/// From the line `first` up to, but without, the line `end`.
struct Span {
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
Span spanAt(const QByteArrayList& lines, qsizetype first)
{
    const qsizetype indent = indentOf(lines[first]);
    Span span{first, first + 1};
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

std::optional<Span> findKey(const QByteArrayList& lines, const QString& key, qsizetype indent)
{
    const QRegularExpression pattern(text(R"(^ {{{}}}(["']?){}\1\s*:(\s|$))", indent, QRegularExpression::escape(key)));
    const auto found = std::ranges::find_if(lines, [&](const QByteArray& line) { return QString::fromUtf8(line).contains(pattern); });
    return found == lines.end() ? std::nullopt : std::optional(spanAt(lines, found - lines.begin()));
}

std::vector<Span> entriesIn(const QByteArrayList& lines, const std::optional<Span>& list)
{
    std::vector<Span> spans;
    for (qsizetype i = list ? list->first + 1 : 0; list && i < list->end; ++i)
        if (startsEntry(lines[i]))
            i = spans.emplace_back(spanAt(lines, i)).end - 1;
    return spans;
}

QByteArrayList indented(const QString& words, qsizetype indent)
{
    QByteArrayList lines;
    for (const QString& line : words.split('\n', Qt::SkipEmptyParts))
        lines << QByteArray(indent, ' ') + line.toUtf8();
    return lines;
}

/// The lines with `fresh` in place of the span, whose comments stay.
QByteArrayList spliced(const QByteArrayList& lines, Span span, QByteArrayList fresh)
{
    for (qsizetype i = span.first; i < span.end; ++i) {
        const QByteArray comment = commentOf(lines[i]);
        if (!comment.isEmpty() && i == span.first && !fresh.isEmpty())
            fresh.first() += "  " + comment;
        else if (!comment.isEmpty())
            fresh << QByteArray(indentOf(lines[span.first]), ' ') + comment;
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

QString asPair(const Node& child)
{
    return asInlineYaml({.kind = Node::Kind::Scalar, .value = child.key}) + ": " + asInlineYaml(child);
}

/// The lines of an entry that has a key to a line, with only the keys that differ written anew.
QByteArrayList withKeysChanged(QByteArrayList lines, const Node& before, const Node& after)
{
    const qsizetype dash = indentOf(lines.first());
    lines.first()[dash] = ' ';
    const auto firstKey = [&] { return std::ranges::find_if(lines, hasContent); };
    const qsizetype indent = firstKey() == lines.end() ? dash + 2 : indentOf(*firstKey());
    for (const Node& child : after.children)
        if (const Node* old = before.find(child.key); old == nullptr || !same(*old, child))
            lines = spliced(
                lines, findKey(lines, child.key, indent).value_or(Span{lines.size(), lines.size()}), indented(asPair(child), indent));
    for (const Node& child : before.children)
        if (const auto span = findKey(lines, child.key, indent); span && after.find(child.key) == nullptr)
            lines = spliced(lines, *span, {});
    if (firstKey() != lines.end() && indent > dash)
        (*firstKey())[dash] = '-';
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
    return QString(out.c_str()).sliced(1).chopped(1);
}

QString asListEntry(const Node& map)
{
    QString lines;
    for (const Node& child : map.children)
        lines += (lines.isEmpty() ? "- " : "  ") + asPair(child) + '\n';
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
    const std::vector<Span> spans = entriesIn(m_lines, list);
    return firstThatGives(all, [&] {
        if (!list)
            return m_lines + indented(m_key + ':', 0) + indented(entries, 2);
        const qsizetype indent = spans.empty() ? 2 : indentOf(m_lines[spans.back().first]);
        qsizetype end = list->end;
        // Indented comments close the last entry, or are examples in an empty list.
        while (end < m_lines.size() && !hasContent(m_lines[end]) && indentOf(m_lines[end]) > (spans.empty() ? 0 : indent))
            ++end;
        return spliced(m_lines, {end, end}, indented(entries, indent));
    });
}

QByteArray YamlList::replaced(size_t position, const Node& entry) const
{
    std::vector<Node> all = m_entries;
    all.at(position) = entry;
    const std::vector<Span> spans = entriesIn(m_lines, findKey(m_lines, m_key, 0));
    if (spans.size() != m_entries.size())
        return firstThatGives(all, {});
    const Span span = spans[position];
    const QByteArrayList own = m_lines.sliced(span.first, span.end - span.first);
    return firstThatGives(
        all, [&] { return m_lines.first(span.first) + withKeysChanged(own, m_entries[position], entry) + m_lines.sliced(span.end); },
        [&] { return spliced(m_lines, span, indented(asListEntry(entry), indentOf(own.first()))); });
}

QByteArray YamlList::removed(size_t position) const
{
    std::vector<Node> all = m_entries;
    all.erase(all.begin() + static_cast<ptrdiff_t>(position));
    const std::vector<Span> spans = entriesIn(m_lines, findKey(m_lines, m_key, 0));
    return firstThatGives(all, [&] { return spans.size() == m_entries.size() ? spliced(m_lines, spans[position], {}) : m_lines; });
}

/// Tries the edits in turn, and last writes the whole list anew, which also serves one in [brackets].
QByteArray YamlList::firstThatGives(const std::vector<Node>& entries, const Edit& edit, const Edit& coarser) const
{
    const Edit anew = [&] {
        QByteArrayList fresh = indented(m_key + ':', 0);
        for (const Node& entry : entries)
            fresh << indented(asListEntry(entry), 2);
        const auto list = findKey(m_lines, m_key, 0);
        return list ? spliced(m_lines, *list, fresh) : m_lines;
    };
    Node wanted = m_document;
    wanted.set({.kind = entries.empty() ? Node::Kind::Null : Node::Kind::List, .key = m_key, .children = entries});
    for (const Edit& attempt : {edit, coarser, anew}) {
        if (!attempt)
            continue;
        QByteArray content = m_byteOrderMark + attempt().join(m_lineEnd) + m_lineEnd;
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
