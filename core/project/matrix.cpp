#include "core/project/matrix.h"

#include "core/project/fields.h"
#include "remote/shell.h"

#include <QSet>

namespace gpuci {
namespace {

constexpr size_t searchLimit = 5'000'000;

void requireName(const Node& node)
{
    if (!remote::isVariableName(node.key) || node.key == "variant")
        throw InputError(node.where, text("\"{}\" cannot name a parameter. Use letters, digits and _, and not \"variant\".", node.key));
}

std::vector<Parameters> readCombinations(const Node& list)
{
    std::vector<Parameters> combinations;
    for (const Node& item : asList(list)) {
        Parameters& combination = combinations.emplace_back();
        for (const Node& entry : asMap(item)) {
            requireName(entry);
            combination.push_back({entry.key, asText(entry)});
        }
    }
    return combinations;
}

/// Walks the product of the axes, and leaves a branch as soon as a condition rules it out.
class Search {
public:
    Search(const Matrix& matrix, const Parameters& facts)
        : m_matrix(matrix)
        , m_scope(facts)
        , m_factCount(static_cast<std::ptrdiff_t>(facts.size()))
        , m_decidable(matrix.axes.size())
    {
        for (const Expression& condition : matrix.conditions) {
            size_t last = 0;
            for (const QString& name : condition.names()) {
                const auto axis = static_cast<size_t>(std::ranges::find(matrix.axes, name, &Matrix::Axis::name) - matrix.axes.begin());
                if (findParameter(facts, name) == nullptr)
                    last = std::max(last, axis);
            }
            if (last < m_decidable.size())
                m_decidable[last].push_back(&condition);
        }
    }

    std::vector<Parameters> run()
    {
        if (!m_matrix.axes.empty())
            visit(0);
        return std::move(m_found);
    }

private:
    void visit(size_t depth)
    {
        if (++m_visits > searchLimit || m_found.size() > caseLimit)
            throw InputError(m_matrix.where,
                m_visits > searchLimit
                    ? text("the matrix has more than the limit of {} combinations to search. Use fewer values.", searchLimit)
                    : text("the matrix has more than the limit of {} cases. Use fewer values, or prune it with where.", caseLimit));
        if (depth == m_matrix.axes.size()) {
            Parameters combination(m_scope.begin() + m_factCount, m_scope.end());
            if (std::ranges::none_of(m_matrix.exclude, [&](const Parameters& excluded) { return agree(excluded, combination); }))
                m_found.push_back(std::move(combination));
            return;
        }
        for (const QString& value : m_matrix.axes[depth].values) {
            m_scope.push_back({m_matrix.axes[depth].name, value});
            if (m_matrix.allows(m_scope.back()) && std::ranges::all_of(m_decidable[depth], [this](const Expression* condition) {
                    return condition->evaluate(m_scope) != 0;
                }))
                visit(depth + 1);
            else
                ++m_visits;
            m_scope.pop_back();
        }
    }

    const Matrix& m_matrix;
    Parameters m_scope;
    std::ptrdiff_t m_factCount;
    std::vector<std::vector<const Expression*>> m_decidable; ///< By the axis after which each can be evaluated.
    std::vector<Parameters> m_found;
    size_t m_visits = 0;
};

} // namespace

Matrix Matrix::read(const Node& node)
{
    Matrix matrix;
    matrix.where = node.where;
    for (const Node& entry : asMap(node)) {
        if (entry.key == "include") {
            matrix.include = readCombinations(entry);
        } else if (entry.key == "exclude") {
            matrix.exclude = readCombinations(entry);
        } else if (entry.key == "where") {
            for (const Node& condition : asList(entry))
                matrix.conditions.push_back({asText(condition), condition.where});
        } else {
            requireName(entry);
            matrix.axes.push_back({entry.key, asTexts(entry)});
            if (matrix.axes.back().values.isEmpty())
                throw InputError(entry.where, text("{} has no values. Give it some, or remove it.", entry.key));
        }
    }
    for (const Parameters& excluded : matrix.exclude)
        for (const Parameter& parameter : excluded)
            if (std::ranges::count(matrix.axes, parameter.name, &Axis::name) == 0)
                throw InputError(node.find("exclude")->where,
                    text("exclude names {}, which is not in the matrix.{}", parameter.name, suggestion(parameter.name, matrix.names())));
    return matrix;
}

QStringList Matrix::names() const
{
    QStringList all;
    for (const Axis& axis : axes)
        all << axis.name;
    for (const Parameters& combination : include)
        for (const Parameter& parameter : combination)
            all << parameter.name;
    all.removeDuplicates();
    return all;
}

bool Matrix::allows(const Parameter& parameter) const
{
    return findParameter(only, parameter.name) == nullptr
        || std::ranges::any_of(only, [&](const Parameter& kept) { return kept.name == parameter.name && agree({kept}, {parameter}); });
}

bool Matrix::isSweep() const
{
    return include.size() > 1 || std::ranges::any_of(axes, [](const Axis& axis) { return axis.values.size() > 1; });
}

std::vector<Parameters> Matrix::expand(const Parameters& facts) const
{
    std::vector<Parameters> combinations = Search(*this, facts).run();
    const size_t original = combinations.size();
    for (const Parameters& extra : include) {
        // It extends each combination whose own values it leaves alone, or else stands by itself.
        bool used = false;
        for (size_t i = 0; i < original; ++i) {
            Parameters& combination = combinations[i];
            if (!agree(extra, {combination.begin(), combination.begin() + std::ssize(axes)}))
                continue;
            used = true;
            for (const Parameter& parameter : extra)
                setParameter(combination, parameter);
        }
        // --param must not turn an entry that extends the cases it left out into a case of its own.
        const auto extendsProduct = [&] {
            return !axes.empty() && std::ranges::all_of(axes, [&](const Axis& axis) {
                return std::ranges::any_of(axis.values, [&](const QString& value) { return agree(extra, {{axis.name, value}}); });
            });
        };
        if (!used && (only.empty() || !extendsProduct()))
            combinations.push_back(extra);
    }
    if (axes.empty() && include.empty())
        combinations.emplace_back();

    QSet<QString> seen;
    std::erase_if(combinations, [&](const Parameters& combination) {
        Parameters scope = facts;
        scope.insert(scope.end(), combination.begin(), combination.end());
        const auto fails = [&](const Expression& condition) {
            return std::ranges::all_of(condition.names(), [&](const QString& name) { return findParameter(scope, name) != nullptr; })
                && condition.evaluate(scope) == 0;
        };
        const qsizetype before = seen.size();
        seen.insert(identity(combination));
        return seen.size() == before || std::ranges::any_of(conditions, fails)
            || !std::ranges::all_of(combination, [this](const Parameter& parameter) { return allows(parameter); });
    });
    return combinations;
}

} // namespace gpuci
