#include "core/kernels/build/declarations.h"

#include "core/kernels/build/tokens.h"
#include "core/project/expression.h"

#include <QMultiHash>
#include <QRegularExpression>

namespace gpuci {
namespace {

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
            if (!read.words.contains(":"))
                m_emptyScopes << m_scopes.last();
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

    static bool isOpenClKernel(const QStringList& words)
    {
        return words.contains("__kernel") || (words.contains("kernel") && words.indexOf("kernel") < words.indexOf("void"));
    }

    static bool takesNoRoom(const QString& word) { return word == "static" || word == "using" || word == "typedef"; }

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
            read.function.kernel = read.attributes.contains("global") || isOpenClKernel(read.words);
            read.function.defined = hasBody;
            read.function.usage = Usage::read(body, read.function.kernel ? read.function.parameterNames : QStringList());
            const bool onDevice = read.function.kernel || (read.attributes.contains("device") && !read.attributes.contains("host"));
            m_found.launchesFromDevice = m_found.launchesFromDevice || (onDevice && read.function.usage.launches);
            m_found.functions.push_back(std::move(read.function));
            return;
        }
        if (!m_scopes.isEmpty() && !read.words.isEmpty() && !std::ranges::any_of(read.words, takesNoRoom))
            m_emptyScopes.remove(m_scopes.last());
        // What is const cannot be filled, and an object without members has nothing to fill.
        const bool fillable = std::max(read.words.lastIndexOf("const"), read.words.lastIndexOf("constexpr")) <= read.words.lastIndexOf("*")
            && (read.words.contains("*") || !m_emptyScopes.contains(read.words.value(read.words.size() - 2)));
        const bool constant = read.attributes.contains("constant");
        if ((constant || read.attributes.contains("device")) && fillable && !read.initialised && !hasBody && !read.words.contains("extern"))
            for (qsizetype i = 0; i < read.words.size(); ++i)
                if (read.words.value(i + 1, ",") == ",")
                    m_found.uninitialised.push_back({qualified(read.words[i]), constant});
    }

    Tokens m_tokens;
    qsizetype m_next = 0;
    QStringList m_scopes;
    QSet<QString> m_emptyScopes; ///< Classes with no data and no base.
    Declarations m_found;
};

/// Finds `constexpr int TILE = 32`, in any scope.
QHash<QString, QString> readConstants(const Tokens& tokens)
{
    QHash<QString, QString> constants;
    bool constant = false;
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        const QString token = tokens[i];
        constant = token == "const" || token == "constexpr" || (constant && token != ";" && token != "{");
        if (!constant || token != "=")
            continue;
        const QString value = tokens[i + 2] == ";" || tokens[i + 2] == "," ? tokens[i + 1] : QString();
        constants[tokens[i - 1]] = constants.value(tokens[i - 1], value) == value ? value : QString();
    }
    return constants;
}

QString parameterList(const FunctionDeclaration& function)
{
    return '(' + function.parameterTypes.join(", ") + ')';
}

} // namespace

Declarations Declarations::parse(const QString& preprocessed)
{
    const QStringList tokens = tokenize(preprocessed);
    Declarations declarations = Parser(tokens).run();
    declarations.constants = readConstants(Tokens(tokens));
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
    Usage all = function.usage;
    for (QList<const FunctionDeclaration*> pending{&function}; !pending.isEmpty();) {
        const Usage& usage = pending.takeLast()->usage;
        all.add(usage);
        for (const QString& name : usage.mentions) {
            pending << unvisited.values(name);
            unvisited.remove(name);
        }
    }
    for (QList<BlockStep>& steps : all.blockSteps)
        for (BlockStep& step : steps)
            for (QString& factor : step.factors)
                if (!function.templateParameters.contains(factor) && !function.parameterNames.contains(factor))
                    factor = constants.value(factor, factor);
    return all;
}

QString baseName(const QString& entry)
{
    static const QRegularExpression rest("[<(].*");
    return QString(entry).remove(rest).trimmed();
}

} // namespace gpuci
