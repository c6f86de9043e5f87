#include "core/project/matrix.h"

#include "core/project/fields.h"
#include "remote/shell.h"

#include <QCache>
#include <QHash>
#include <QSet>
#include <cmath>
#include <deque>
#include <mutex>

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
/// There can be millions of steps, so all text is read beforehand.
class Search {
public:
    Search(const Matrix& matrix, const Parameters& facts)
        : m_matrix(matrix)
        , m_facts(facts)
        , m_levels(matrix.axes.size())
    {
        for (size_t axis = 0; axis < m_levels.size(); ++axis) {
            Level& level = m_levels[axis];
            for (const QString& value : matrix.axes[axis].values) {
                const size_t kind = level.kinds.value(canonical(value), static_cast<size_t>(level.kinds.size()));
                level.kinds.insert(canonical(value), kind);
                level.choices.push_back({&value, kind, matrix.allows({matrix.axes[axis].name, value})});
            }
            level.exclusions.resize(static_cast<size_t>(level.kinds.size()));
        }
        for (const Expression& condition : matrix.conditions)
            addCondition(condition);
        for (const Parameters& excluded : matrix.exclude)
            addExclusion(excluded);
    }

    std::vector<Parameters> run()
    {
        if (!m_levels.empty())
            visit(0, m_excludesAll);
        return std::move(m_found);
    }

private:
    struct Choice {
        const QString* value;
        size_t kind; ///< The same for 1024 and 1.024e3.
        bool allowed;
        double number = std::nan("");
    };
    struct Condition {
        const Expression* expression;
        std::vector<const double*> places; ///< Of its names' numbers.
        std::function<double()> evaluate = {};
    };
    /// Axes, and the kind of value that each must have.
    using Exclusion = std::vector<std::pair<size_t, size_t>>;
    struct Level {
        std::vector<Choice> choices;
        QHash<QString, size_t> kinds;
        std::vector<Condition> conditions; ///< Those that need no later axis.
        std::vector<std::vector<Exclusion>> exclusions; ///< Likewise, by this axis's kind of value.
        bool numbered = false;
        const Choice* chosen = nullptr;
        double number = 0; ///< The chosen one's.
    };

    size_t axisNamed(const QString& name) const
    {
        return static_cast<size_t>(std::ranges::find(m_matrix.axes, name, &Matrix::Axis::name) - m_matrix.axes.begin());
    }

    void addCondition(const Expression& expression)
    {
        Condition condition{&expression, {}};
        size_t last = 0;
        for (const QString& name : expression.names()) {
            if (const QString* fact = findParameter(m_facts, name)) {
                condition.places.push_back(&m_factNumbers.emplace_back(numberFor(*fact).value_or(std::nan(""))));
                continue;
            }
            const size_t axis = axisNamed(name);
            if (axis == m_levels.size())
                return; // only an entry of include can give it
            if (!std::exchange(m_levels[axis].numbered, true))
                for (Choice& choice : m_levels[axis].choices)
                    choice.number = numberFor(*choice.value).value_or(std::nan(""));
            condition.places.push_back(&m_levels[axis].number);
            last = std::max(last, axis);
        }
        if (last < m_levels.size())
            m_levels[last].conditions.push_back(std::move(condition));
    }

    void addExclusion(const Parameters& excluded)
    {
        Exclusion exclusion;
        for (const auto& [name, value] : excluded) {
            const size_t axis = axisNamed(name);
            if (axis == m_levels.size())
                continue;
            if (!m_levels[axis].kinds.contains(canonical(value)))
                return;
            exclusion.emplace_back(axis, m_levels[axis].kinds.value(canonical(value)));
        }
        if (exclusion.empty()) {
            m_excludesAll = true;
            return;
        }
        const auto [axis, kind] = std::ranges::max(exclusion);
        m_levels[axis].exclusions[kind].push_back(std::move(exclusion));
    }

    /// `start`, and then what is chosen on the first `depth` axes.
    Parameters chosen(size_t depth, Parameters start = {}) const
    {
        for (size_t axis = 0; axis < depth; ++axis)
            start.push_back({m_matrix.axes[axis].name, *m_levels[axis].chosen->value});
        return start;
    }

    bool holds(Condition& condition, size_t depth) const
    {
        if (std::ranges::none_of(condition.places, [](const double* number) { return std::isnan(*number); })) {
            if (!condition.evaluate)
                condition.evaluate = condition.expression->boundTo(condition.places);
            if (const double value = condition.evaluate(); std::isfinite(value))
                return value != 0;
        }
        return condition.expression->evaluate(chosen(depth + 1, m_facts)) != 0; // this way says what is wrong
    }

    bool applies(const Exclusion& exclusion) const
    {
        return std::ranges::all_of(exclusion, [this](const auto& each) { return m_levels[each.first].chosen->kind == each.second; });
    }

    void visit(size_t depth, bool excluded)
    {
        if (++m_visits > searchLimit || m_found.size() > caseLimit)
            throw InputError(m_matrix.where,
                m_visits > searchLimit
                    ? text("the matrix has more than the limit of {} combinations to search. Use fewer values.", searchLimit)
                    : text("the matrix has more than the limit of {} cases. Use fewer values, or prune it with where.", caseLimit));
        if (depth == m_levels.size()) {
            if (!excluded)
                m_found.push_back(chosen(depth));
            return;
        }
        Level& level = m_levels[depth];
        for (const Choice& choice : level.choices) {
            level.chosen = &choice;
            level.number = choice.number;
            if (choice.allowed && std::ranges::all_of(level.conditions, [&](Condition& condition) { return holds(condition, depth); }))
                visit(depth + 1, excluded || std::ranges::any_of(level.exclusions[choice.kind], [this](const Exclusion& each) {
                    return applies(each);
                }));
            else
                ++m_visits;
        }
    }

    const Matrix& m_matrix;
    const Parameters& m_facts;
    std::deque<double> m_factNumbers; ///< Conditions point into it.
    std::vector<Level> m_levels;
    bool m_excludesAll = false;
    std::vector<Parameters> m_found;
    size_t m_visits = 0;
};

/// All that decides what a search finds.
QStringList searchKey(const Matrix& matrix, const Parameters& facts)
{
    QStringList key{identity(matrix.only)};
    for (const Matrix::Axis& axis : matrix.axes)
        key << "axis" << axis.name << QString::number(axis.values.size()) << axis.values;
    for (const Parameters& excluded : matrix.exclude)
        key << "exclude" << identity(excluded);
    for (const Expression& condition : matrix.conditions) {
        key << "where" << condition.text;
        for (const QString& name : condition.names())
            if (const QString* fact = findParameter(facts, name))
                key << "fact" << name << *fact;
    }
    return key;
}

/// Each stage of a run asks for the cases again, so the latest searches are remembered.
std::vector<Parameters> searchOnce(const Matrix& matrix, const Parameters& facts)
{
    static std::mutex mutex;
    static QCache<QStringList, std::vector<Parameters>> searched(4 * caseLimit);
    const QStringList key = searchKey(matrix, facts);
    const std::scoped_lock lock(mutex);
    if (const std::vector<Parameters>* known = searched.object(key))
        return *known;
    std::vector<Parameters> found = Search(matrix, facts).run();
    searched.insert(key, new std::vector(found), std::ssize(found) + key.size());
    return found;
}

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
    std::vector<Parameters> combinations = searchOnce(*this, facts);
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
