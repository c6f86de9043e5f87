#include "core/kernels/build/declarations.h"

#include "core/kernels/build/tokens.h"
#include "core/project/expression.h"

#include <QMultiHash>
#include <QRegularExpression>

namespace gpuci {
namespace {

/// Reads past the end give "", so no malformed source can overrun it.
class Tokens {
public:
    explicit Tokens(QStringList tokens)
        : m_tokens(std::move(tokens))
    {
    }

    QString operator[](qsizetype i) const { return m_tokens.value(i); }
    qsizetype size() const { return m_tokens.size(); }
    QStringList between(qsizetype first, qsizetype last) const { return m_tokens.mid(first, std::max<qsizetype>(last - first, 0)); }
    bool opens(qsizetype i) const { return (*this)[i] == "(" || (*this)[i] == "[" || (*this)[i] == "{"; }

    /// The position after the bracket that closes the one at `open`.
    qsizetype after(qsizetype open) const
    {
        const bool angle = (*this)[open] == "<";
        int depth = 0;
        int angles = 0;
        for (qsizetype i = open; i < size(); ++i) {
            const QString& token = m_tokens[i];
            depth += static_cast<int>(opens(i)) - static_cast<int>(token == ")" || token == "]" || token == "}");
            if (angle && depth == 0)
                angles += static_cast<int>(token == "<") - static_cast<int>(token == ">");
            if (depth <= 0 && (angles <= 0 || token == ";"))
                return i + 1;
        }
        return std::max(size(), open + 1);
    }

    /// The position after the attribute at `i`, or `i` if there is none.
    qsizetype afterAttribute(qsizetype i) const
    {
        static const QStringList words{"__attribute__", "__declspec", "alignas", "__launch_bounds__", "__asm__", "asm"};
        if (words.contains((*this)[i]))
            return after(i + 1);
        return (*this)[i] == "[" && (*this)[i + 1] == "[" ? after(i) : i;
    }

private:
    QStringList m_tokens;
};

/// Takes the name out of a parameter's tokens, and leaves its type.
QString takeName(QStringList& words)
{
    static const QStringList qualifiers{"const", "volatile", "struct", "class", "enum", "union", "typename", "__restrict__", "__restrict"};
    static const QStringList types{"int", "long", "short", "char", "unsigned", "signed", "float", "double", "bool", "void"};
    const Tokens tokens(words);
    qsizetype name = -1;
    bool typeSeen = false;
    for (qsizetype i = 0; i < words.size(); ++i) {
        const bool word = isIdentifier(words[i]) && !qualifiers.contains(words[i]);
        if (word && typeSeen && !types.contains(words[i]) && tokens[i - 1] != "::" && tokens[i + 1] != "::")
            name = i;
        typeSeen = typeSeen || word;
        // Only the parentheses of (*name) can hold the name.
        if (words[i] == "<" || (tokens.opens(i) && !(words[i] == "(" && (tokens[i + 1] == "*" || tokens[i + 1] == "&"))))
            i = tokens.after(i) - 1;
    }
    return name < 0 ? QString() : words.takeAt(name);
}

void readParameters(const QStringList& list, FunctionDeclaration& function)
{
    for (const QString& written : splitList(list.join(' '))) {
        const Tokens tokens(tokenize(written));
        QStringList words;
        for (qsizetype i = 0; i < tokens.size() && tokens[i] != "=";) {
            if (tokens.afterAttribute(i) == i)
                words << tokens[i++];
            else
                i = tokens.afterAttribute(i);
        }
        if (words == QStringList{"void"})
            continue;
        function.parameterNames << takeName(words);
        function.parameterTypes << spell(words);
    }
}

Usage readBody(const QStringList& body)
{
    const Tokens tokens(body);
    Usage usage;
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        if (!isIdentifier(tokens[i]))
            continue;
        usage.mentions << tokens[i];
        qsizetype next = i + 1;
        while (tokens[next] == "[" || tokens[next] == ".")
            next = tokens[next] == "." ? next + 2 : tokens.after(next);
        const bool arithmetic = tokens[next].size() == 1 && QString("+-*/|&^").contains(tokens[next]);
        if (tokens[next] == "=" || (arithmetic && (tokens[next + 1] == "=" || tokens[next + 1] == tokens[next])) || tokens[i - 1] == "&")
            usage.writes << tokens[i];
        if ((tokens[i] == "threadIdx" || tokens[i] == "blockIdx") && tokens[i + 1] == "." && tokens[i + 2] != "x")
            usage.secondAxis = true;
        if (tokens[i] == "shared" && tokens[i - 1] == "(" && tokens.between(std::max<qsizetype>(i - 4, 0), i + 4).contains("extern"))
            usage.dynamicShared = true;
    }
    return usage;
}

/// Walks the statements of namespaces and classes, and steps over every body.
class Parser {
public:
    explicit Parser(const QStringList& tokens)
        : m_tokens(tokens)
    {
    }

    Declarations run()
    {
        while (m_next < m_tokens.size())
            statement();
        return std::move(m_found);
    }

private:
    struct Statement {
        QStringList words; ///< Outside all brackets, and without attributes.
        QStringList attributes;
        FunctionDeclaration function;
        bool initialised = false;
    };

    void statement()
    {
        Statement read;
        for (; m_next < m_tokens.size() && !QStringList{";", "{", "}"}.contains(m_tokens[m_next]);)
            m_next = step(read, m_next);
        const QString ending = m_tokens[m_next];
        const qsizetype start = m_next++;
        if (ending == "}") {
            if (!m_scopes.isEmpty())
                m_scopes.removeLast();
        } else if (ending == "{" && opensScope(read)) {
            m_scopes << scopeName(read.words);
        } else {
            m_next = ending == "{" ? m_tokens.after(start) : m_next;
            keep(std::move(read), m_tokens.between(start, m_next), ending == "{");
        }
    }

    qsizetype step(Statement& read, qsizetype i) const
    {
        static const QStringList operators{"decltype", "noexcept", "sizeof", "static_assert", "requires"};
        if (const qsizetype end = m_tokens.afterAttribute(i); end != i) {
            read.attributes << m_tokens.between(i, end);
            return end;
        }
        const QString token = m_tokens[i];
        if (token == "template") {
            read.function.isTemplate = true;
            const qsizetype end = m_tokens[i + 1] == "<" ? m_tokens.after(i + 1) : i + 1;
            for (const QString& parameter : splitList(m_tokens.between(i + 2, end - 1).join(' '))) {
                read.function.templateParameters << parameter.section('=', 0, 0).trimmed().section(' ', -1);
                if (parameter.startsWith("typename ") || parameter.startsWith("class "))
                    read.function.typeParameters << read.function.templateParameters.last();
            }
            return end;
        }
        if (token == "<" && !read.initialised && m_tokens[i - 1] != "operator")
            return m_tokens.after(i);
        if (!m_tokens.opens(i)) {
            read.initialised = read.initialised || (token == "=" && m_tokens[i - 1] != "operator" && read.function.name.isEmpty());
            read.words << token;
            return i + 1;
        }
        const qsizetype end = m_tokens.after(i);
        if (token == "(" && read.function.name.isEmpty() && !read.initialised && !read.words.isEmpty()
            && !operators.contains(read.words.last())) {
            qsizetype first = read.words.size() - 1;
            while (first >= 2 && read.words[first - 1] == "::")
                first -= 2;
            read.function.name = qualified(read.words.sliced(first).join(""));
            readParameters(m_tokens.between(i + 1, end - 1), read.function);
        }
        return end;
    }

    static bool opensScope(const Statement& read)
    {
        const auto has = [&](const char* word) { return read.words.contains(word); };
        return read.function.name.isEmpty() && !read.initialised && !has("enum")
            && (has("namespace") || has("struct") || has("class") || (has("extern") && read.words.last().startsWith('"')));
    }

    static QString scopeName(const QStringList& words)
    {
        const qsizetype keyword = std::max({words.lastIndexOf("namespace"), words.lastIndexOf("struct"), words.lastIndexOf("class")});
        QStringList name = keyword < 0 ? QStringList() : words.sliced(keyword + 1);
        name.removeAll("final");
        return name.mid(0, name.indexOf(":")).join("");
    }

    QString qualified(const QString& name) const
    {
        QStringList parts = m_scopes + QStringList{name};
        parts.removeAll("");
        return parts.join("::");
    }

    void keep(Statement read, const QStringList& body, bool hasBody)
    {
        if (!read.function.name.isEmpty()) {
            read.function.kernel = read.attributes.contains("global");
            read.function.defined = hasBody;
            read.function.usage = readBody(body);
            m_found.functions.push_back(std::move(read.function));
            return;
        }
        const bool constant = read.attributes.contains("constant");
        if ((constant || read.attributes.contains("device")) && !read.initialised && !hasBody && !read.words.contains("extern"))
            for (qsizetype i = 0; i < read.words.size(); ++i)
                if (read.words.value(i + 1, ",") == ",")
                    m_found.uninitialised.push_back({qualified(read.words[i]), constant});
    }

    Tokens m_tokens;
    qsizetype m_next = 0;
    QStringList m_scopes;
    Declarations m_found;
};

QString parameterList(const FunctionDeclaration& function)
{
    return '(' + function.parameterTypes.join(", ") + ')';
}

} // namespace

Declarations Declarations::parse(const QString& preprocessed)
{
    const QStringList tokens = tokenize(preprocessed);
    Declarations declarations = Parser(tokens).run();
    declarations.usesStandardLibrary = tokens.contains("std");
    declarations.hasTimedBlocks = tokens.contains("gpuciPlace") || tokens.contains("gpuci_record_time");
    return declarations;
}

std::vector<const FunctionDeclaration*> Declarations::named(const QString& entry) const
{
    const QString name = baseName(entry);
    std::vector<const FunctionDeclaration*> found;
    for (const bool exact : {true, false}) {
        for (const FunctionDeclaration& function : functions)
            if (exact ? function.name == name : function.name.endsWith("::" + name))
                found.push_back(&function);
        if (!found.empty())
            break;
    }
    std::ranges::stable_sort(found, std::greater{},
        [&](const FunctionDeclaration* function) { return std::pair(entry.endsWith(parameterList(*function)), function->defined); });
    return found;
}

QStringList Declarations::plainKernels() const
{
    QStringList kernels;
    for (const FunctionDeclaration& function : functions) {
        if (!function.kernel || !function.defined || function.isTemplate)
            continue;
        const auto namesakes =
            std::ranges::count_if(functions, [&](const auto& other) { return other.defined && other.name == function.name; });
        kernels << (namesakes > 1 ? function.name + parameterList(function) : function.name);
    }
    return kernels;
}

Usage Declarations::usageOf(const FunctionDeclaration& function) const
{
    // A conversion operator, the usual way to reach dynamic shared memory, goes by its class.
    QMultiHash<QString, const FunctionDeclaration*> unvisited;
    for (const FunctionDeclaration& other : functions)
        if (!other.kernel || !function.kernel)
            unvisited.insert(other.name.endsWith('*') ? other.name.section("::", -2, -2) : other.name.section("::", -1), &other);
    Usage all;
    for (QList<const FunctionDeclaration*> pending{&function}; !pending.isEmpty();) {
        const Usage& usage = pending.takeLast()->usage;
        all.mentions += usage.mentions;
        all.writes += usage.writes;
        all.secondAxis = all.secondAxis || usage.secondAxis;
        all.dynamicShared = all.dynamicShared || usage.dynamicShared;
        for (const QString& name : usage.mentions) {
            pending << unvisited.values(name);
            unvisited.remove(name);
        }
    }
    return all;
}

QString baseName(const QString& entry)
{
    static const QRegularExpression rest("[<(].*");
    return QString(entry).remove(rest).trimmed();
}

} // namespace gpuci
