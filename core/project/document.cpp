#include "core/project/document.h"

#include <QHash>
#include <map>
#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

namespace gpuci {
namespace {

constexpr size_t deepestNesting = 100;

/// yaml-cpp's own tree hides duplicate keys and ignores merge keys, so ours is built from its events.
class Builder : public YAML::EventHandler {
public:
    explicit Builder(QString file)
        : m_file(std::move(file))
    {
    }

    Node take() { return std::move(m_root); }

    void OnDocumentStart(const YAML::Mark& mark) override { m_start = mark; }
    void OnDocumentEnd() override { }

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { scalar(mark, anchor, Node::Kind::Null, {}); }

    void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor, const std::string& value) override
    {
        scalar(mark, anchor, Node::Kind::Scalar, QString::fromStdString(value));
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        const auto found = m_anchors.find(anchor);
        if (found == m_anchors.end())
            throw InputError(at(mark), "this alias is inside the value it names. Point it at another anchor.");
        grow(found->second.size, mark);
        add(found->second.node);
    }

    void OnSequenceStart(
        const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor, YAML::EmitterStyle::value /*style*/) override
    {
        open(mark, anchor, Node::Kind::List);
    }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor, YAML::EmitterStyle::value /*style*/) override
    {
        open(mark, anchor, Node::Kind::Map);
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

    Location at(const YAML::Mark& mark) const { return {m_file, mark.line + 1}; }
    Location documentStart() const { return at(m_start); }

private:
    struct Open {
        Node node;
        YAML::anchor_t anchor;
        qint64 sizeBefore;
    };

    struct Anchored {
        Node node;
        qint64 size;
    };

    void grow(qint64 bytes, const YAML::Mark& mark)
    {
        m_size += bytes;
        if (m_size > documentLimitMebibytes << 20)
            throw InputError(
                at(mark), text("with its aliases expanded, the file is larger than the limit of {} MiB", documentLimitMebibytes));
    }

    void scalar(const YAML::Mark& mark, YAML::anchor_t anchor, Node::Kind kind, const QString& value)
    {
        open(mark, anchor, kind);
        m_open.back().node.value = value;
        grow(value.size(), mark);
        close();
    }

    void open(const YAML::Mark& mark, YAML::anchor_t anchor, Node::Kind kind)
    {
        if (m_open.size() > deepestNesting)
            throw InputError(at(mark), text("values are nested deeper than the limit of {}", deepestNesting));
        m_open.push_back({{.kind = kind, .where = at(mark)}, anchor, m_size});
        grow(2, mark);
    }

    void close()
    {
        Open closed = std::move(m_open.back());
        m_open.pop_back();
        if (closed.node.kind == Node::Kind::Map)
            pairUp(closed.node);
        if (closed.anchor != YAML::NullAnchor)
            m_anchors.insert_or_assign(closed.anchor, Anchored{closed.node, m_size - closed.sizeBefore});
        add(std::move(closed.node));
    }

    void add(Node node)
    {
        if (m_open.empty())
            m_root = std::move(node);
        else
            m_open.back().node.children.push_back(std::move(node));
    }

    /// Keys and values arrive in turn.
    static void pairUp(Node& map)
    {
        std::vector<Node> items = std::exchange(map.children, {});
        std::vector<Node> merged;
        QHash<QString, int> lines;
        for (size_t i = 0; i + 1 < items.size(); i += 2) {
            const Node& key = items[i];
            Node& value = items[i + 1];
            if (key.kind != Node::Kind::Scalar)
                throw InputError(key.where, "a key must be a word. Put quotes around text that starts with { or [, or that is null.");
            if (key.value == "<<") {
                std::ranges::move(value.kind == Node::Kind::List ? value.children : std::vector{value}, std::back_inserter(merged));
                continue;
            }
            if (lines.contains(key.value))
                throw InputError(key.where, text("\"{}\" is already set on line {}. Remove one of them.", key.value, lines[key.value]));
            lines[key.value] = key.where.line;
            value.key = key.value;
            value.where = key.where;
            map.children.push_back(std::move(value));
        }
        for (const Node& source : merged) {
            if (source.kind != Node::Kind::Map)
                throw InputError(map.where, "<< merges a map or a list of maps. Point it at the anchor of a map.");
            for (const Node& child : source.children)
                if (!lines.contains(child.key)) {
                    lines[child.key] = child.where.line;
                    map.children.push_back(child);
                }
        }
    }

    QString m_file;
    YAML::Mark m_start;
    Node m_root;
    std::vector<Open> m_open;
    std::map<YAML::anchor_t, Anchored> m_anchors;
    qint64 m_size = 0;
};

void write(YAML::Emitter& out, const Node& node)
{
    if (node.kind == Node::Kind::Null) {
        out << YAML::Null;
    } else if (node.kind == Node::Kind::Scalar) {
        out << YAML::DoubleQuoted << node.value.toStdString();
    } else {
        const bool map = node.kind == Node::Kind::Map;
        out << (map ? YAML::BeginMap : YAML::BeginSeq);
        for (const Node& child : node.children) {
            if (map)
                out << YAML::DoubleQuoted << child.key.toStdString();
            write(out, child);
        }
        out << (map ? YAML::EndMap : YAML::EndSeq);
    }
}

} // namespace

const Node* Node::find(const QString& name) const
{
    const auto found = std::ranges::find(children, name, &Node::key);
    return found == children.end() ? nullptr : &*found;
}

void Node::set(Node child)
{
    kind = Kind::Map;
    if (const auto found = std::ranges::find(children, child.key, &Node::key); found != children.end())
        *found = std::move(child);
    else
        children.push_back(std::move(child));
}

void Node::remove(const QString& name)
{
    std::erase_if(children, [&](const Node& child) { return child.key == name; });
}

Node parseYaml(const QByteArray& content, const QString& file)
{
    std::istringstream stream(content.toStdString());
    Builder builder(file);
    try {
        YAML::Parser parser(stream);
        parser.HandleNextDocument(builder);
        Node root = builder.take();
        if (parser.HandleNextDocument(builder) && builder.take().kind != Node::Kind::Null)
            throw InputError(builder.documentStart(), "a second YAML document starts here. Remove the --- line, or what follows it.");
        return root;
    } catch (const YAML::Exception& error) {
        throw InputError(builder.at(error.mark),
            text("this is not valid YAML ({}). Check the brackets and quotes, and indent with spaces, not tabs.", error.msg));
    }
}

QString toYaml(const Node& node)
{
    YAML::Emitter out;
    write(out, node);
    return out.c_str();
}

} // namespace gpuci
