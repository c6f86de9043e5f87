#include "core/kernels/build/usage.h"

#include "core/kernels/build/tokens.h"

#include <QHash>
#include <cmath>

namespace gpuci {
namespace {

/// Where a body reads its own place in the launch.
struct IndexRead {
    int Usage::* axes;
    int axis;
    QString spelt;
};

std::optional<IndexRead> indexAt(const Tokens& tokens, qsizetype i)
{
    static const QHash<QString, int Usage::*> names{{"threadIdx", &Usage::threadAxes}, {"blockIdx", &Usage::blockAxes},
        {"get_local_id", &Usage::threadAxes}, {"get_group_id", &Usage::blockAxes}, {"get_global_id", &Usage::globalAxes}};
    static const QHash<QString, int Usage::*> hipNames{{"hipThreadIdx_", &Usage::threadAxes}, {"hipBlockIdx_", &Usage::blockAxes}};
    const QString name = tokens[i];
    if (const auto field = hipNames.constFind(name.chopped(1)); field != hipNames.cend())
        return IndexRead{*field, static_cast<int>(QString("xyz").indexOf(name.back())), name};
    if (!names.contains(name))
        return std::nullopt;
    if (tokens[i + 1] == ".")
        return IndexRead{names[name], static_cast<int>(QString("xyz").indexOf(tokens[i + 2])), name + '.' + tokens[i + 2]};
    if (tokens[i + 1] != "(")
        return std::nullopt;
    QStringList argument = tokens.between(i + 2, tokens.after(i + 1) - 1);
    argument.removeIf([](const QString& token) { return token == "(" || token == ")"; });
    const bool literal = argument.size() == 1 && argument.first()[0].isDigit();
    return IndexRead{names[name], literal ? std::min(argument.first()[0].digitValue(), 2) : 2, name + '(' + spell(argument) + ')'};
}

QString factorNamed(const QString& token)
{
    return token == "get_local_size" || token.startsWith("hipBlockDim_") ? "blockDim" : token;
}

/// What the index that is read at position `i` is multiplied by: on its left, on its right, or through a shift.
QStringList factorsAt(const Tokens& tokens, qsizetype i)
{
    const auto after = [&](qsizetype at) {
        return tokens[at] == "(" ? tokens.after(at) : tokens[at + 1] == "(" ? tokens.after(at + 1) : at + (tokens[at + 1] == "." ? 3 : 1);
    };
    QStringList factors;
    for (qsizetype left = i; tokens[left - 1] == "*";) {
        left -= tokens[left - 3] == "." ? 4 : 2;
        factors << factorNamed(tokens[left]);
    }
    qsizetype end = after(i);
    for (; tokens[end] == "*"; end = after(end + 1))
        factors << factorNamed(tokens[end + 1]);
    if (tokens[end] == "<" && tokens[end + 1] == "<")
        factors << QString::number(std::exp2(tokens[end + 2].toInt()));
    return factors;
}

/// The first token of the statement, or of the part of a declaration, that holds position `i`.
qsizetype startOfStatement(const Tokens& tokens, qsizetype i)
{
    static const QStringList conditions{"if", "for", "while"};
    qsizetype start = i;
    // The semicolons in a loop's head end no statement.
    for (int depth = 0; start > 0 && (depth > 0 || !QStringList{";", "{", "}"}.contains(tokens[start - 1])); --start)
        depth = std::max(depth + static_cast<int>(tokens[start - 1] == ")") - static_cast<int>(tokens[start - 1] == "("), 0);
    while (tokens[start] == "else" || (conditions.contains(tokens[start]) && tokens.after(start + 1) <= i))
        start = tokens[start] == "else" ? start + 1 : tokens.after(start + 1);
    return start;
}

/// The name that the nearest "=" before position `i` assigns to, within its statement.
QString assignedAt(const Tokens& tokens, qsizetype i)
{
    for (const qsizetype start = startOfStatement(tokens, i); i > start; --i)
        if (tokens[i] == "=" && isIdentifier(tokens[i - 1]))
            return tokens[i - 1];
    return {};
}

/// Whether the pointer at position `i` is the target of a plain store: `p[j] =`, `*(p + j) =` or `((float4*)p)[j].x =`.
bool storesAt(const Tokens& tokens, qsizetype i)
{
    qsizetype next = startOfStatement(tokens, i);
    bool dereferences = tokens[next] == "*";
    int depth = 0;
    for (; next < tokens.size() && tokens[next] != "=" && tokens[next] != ";"; ++next) {
        const bool inIndex = tokens[next] == "[" && next < i && tokens.after(next) > i;
        const bool inCall =
            tokens[next] == "(" && next < i && tokens.after(next) > i && isIdentifier(tokens[next - 1]) && tokens[next - 1] != "else";
        if (inIndex || inCall)
            return false;
        depth += static_cast<int>(tokens.opens(next)) - static_cast<int>(tokens[next] == ")" || tokens[next] == "]");
        dereferences = dereferences || (next > i && tokens[next] == "[");
    }
    const bool compound = QString("+-*/%|&^<>!").contains(tokens[next - 1]);
    return next > i && tokens[next] == "=" && depth == 0 && dereferences && !compound;
}

bool onlyStoresThrough(const Tokens& tokens, const QString& pointer, qsizetype from)
{
    bool stores = false;
    for (qsizetype i = from; i < tokens.size(); ++i) {
        if (tokens[i] != pointer || tokens[i - 1] == ".")
            continue;
        const bool moves = startOfStatement(tokens, i) == i && (tokens[i + 1] == "+" || tokens[i + 1] == "-") && tokens[i + 2] == "=";
        // As in `float* row = p + j`.
        const bool alias = tokens[i - 1] == "=" && tokens[i - 3] == "*" && tokens[i + 1] != "[";
        if (moves)
            continue;
        if (alias ? !onlyStoresThrough(tokens, tokens[i - 2], i + 1) : !storesAt(tokens, i))
            return false;
        stores = true;
    }
    return stores;
}

/// Finds `row < rows` and `row >= rows`, where `row` came from one axis.
void readBounds(const Tokens& tokens, const QMultiHash<QString, int>& axesOfName, const QStringList& parameters, Usage& usage)
{
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        const qsizetype limit = tokens[i + 1] == "<" ? i + 2 : tokens[i + 1] == ">" && tokens[i + 2] == "=" ? i + 3 : -1;
        if (axesOfName.count(tokens[i]) == 1 && limit > 0 && parameters.contains(tokens[limit])
            && QStringList{")", "&", "|", ";"}.contains(tokens[limit + 1]))
            usage.bounds.at(static_cast<size_t>(axesOfName.value(tokens[i]))) = tokens[limit];
    }
}

/// Whether all that it checks against a size, as in `if (row < rows)`, counts blocks, warps or one block's threads.
bool guardsOnlyGroups(const Tokens& tokens, const QStringList& parameters)
{
    constexpr unsigned ofThread = 1;
    constexpr unsigned ofBlock = 2;
    constexpr unsigned divided = 4;
    QHash<QString, unsigned> origins;
    bool groups = false;
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        for (qsizetype next = i + 2; tokens[i + 1] == "=" && tokens[i + 2] != "=" && next < tokens.size(); ++next) {
            if (tokens[next] == ";" || tokens[next] == ",")
                break;
            unsigned& origin = origins[tokens[i]];
            origin |= origins.value(tokens[next]);
            if (const auto index = indexAt(tokens, next))
                origin |= (index->axes != &Usage::blockAxes ? ofThread : 0) | (index->axes != &Usage::threadAxes ? ofBlock : 0);
            if (origin != 0
                && ((tokens[next] == "/" && QStringList{"32", "64", "warpSize"}.contains(tokens[next + 1]))
                    || (tokens[next] == ">" && tokens[next + 1] == ">" && tokens[next + 2] == "5")))
                origin |= divided;
        }
        const qsizetype limit = tokens[i + 1] == "<" ? i + 2 : tokens[i + 1] == ">" && tokens[i + 2] == "=" ? i + 3 : -1;
        const unsigned origin = origins.value(tokens[i]);
        if (origin == 0 || limit < 0 || !parameters.contains(tokens[limit]))
            continue;
        const bool loops = tokens[i - 1] == ";" || tokens[i - 2] == "while";
        if (origin == (ofThread | ofBlock))
            return false;
        groups = groups || !loops;
    }
    return groups;
}

} // namespace

Usage Usage::read(const QStringList& body, const QStringList& parameters)
{
    const Tokens tokens(body);
    Usage usage;
    QMultiHash<QString, int> axesOfName;
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        usage.launches = usage.launches || (tokens[i] == "<" && tokens[i + 1] == "<" && tokens[i + 2] == "<");
        if (!isIdentifier(tokens[i]))
            continue;
        usage.mentions << tokens[i];
        qsizetype next = i + 1;
        while (tokens[next] == "[" || tokens[next] == ".")
            next = tokens[next] == "." ? next + 2 : tokens.after(next);
        const bool arithmetic = tokens[next].size() == 1 && QString("+-*/|&^").contains(tokens[next]);
        if (tokens[next] == "=" || (arithmetic && (tokens[next + 1] == "=" || tokens[next + 1] == tokens[next])) || tokens[i - 1] == "&")
            usage.writes << tokens[i];
        if (const auto index = indexAt(tokens, i); index && index->axis >= 0) {
            if (const QStringList factors = factorsAt(tokens, i); index->axes == &Usage::blockAxes && !factors.isEmpty())
                usage.blockSteps.at(static_cast<size_t>(index->axis))
                    << BlockStep{factors, std::ranges::find_first_of(factors, parameters) != factors.end()};
            if (index->axis >= usage.axes())
                usage.lastAxis = index->spelt;
            usage.*index->axes = std::max(usage.*index->axes, index->axis + 1);
            if (const QString name = assignedAt(tokens, i); !name.isEmpty() && !axesOfName.contains(name, index->axis))
                axesOfName.insert(name, index->axis);
        }
        if (tokens[i] == "shared" && tokens[i - 1] == "(" && tokens.between(std::max<qsizetype>(i - 4, 0), i + 4).contains("extern"))
            usage.dynamicShared = true;
    }
    usage.groupsThreads = guardsOnlyGroups(tokens, parameters) || usage.mentions.contains("group_index");
    readBounds(tokens, axesOfName, parameters, usage);
    for (const QString& parameter : parameters)
        if (!parameter.isEmpty() && onlyStoresThrough(tokens, parameter, 0))
            usage.writeOnly << parameter;
    return usage;
}

void Usage::add(const Usage& callee)
{
    mentions += callee.mentions;
    writes += callee.writes;
    dynamicShared = dynamicShared || callee.dynamicShared;
    launches = launches || callee.launches;
    if (callee.axes() > axes())
        lastAxis = callee.lastAxis;
    for (const auto field : {&Usage::threadAxes, &Usage::blockAxes, &Usage::globalAxes})
        this->*field = std::max(this->*field, callee.*field);
    for (size_t axis = 0; axis < blockSteps.size(); ++axis)
        blockSteps.at(axis) << callee.blockSteps.at(axis);
}

} // namespace gpuci
