#include "core/project/expression.h"

#include <QRegularExpression>
#include <cmath>
#include <map>
#include <muParser.h>
#include <mutex>

namespace gpuci {
namespace {

const QRegularExpression& identifier()
{
    static const QRegularExpression pattern(R"((?<![\w.])[A-Za-z_]\w*\b(?!\s*\())");
    return pattern;
}

std::optional<double> numberOfValue(const QString& value, const Location& where)
{
    if (const auto number = toNumber(value))
        return number;
    if (value == "true" || value == "false")
        return value == "true" ? 1 : 0;
    const Expression constant{value, where}; // such as 2^20
    return constant.names().isEmpty() ? std::optional(constant.evaluate({})) : std::nullopt;
}

/// A parsed expression. Sweeps evaluate the same few many times.
class Formula {
public:
    explicit Formula(const Expression& expression)
        : m_names(expression.names())
        , m_values(static_cast<size_t>(m_names.size()))
    {
        static const QRegularExpression assignment("(?<![=<>!])=(?!=)");
        if (expression.text.contains(assignment))
            throw mu::ParserError("compare with ==, not =");
        m_parser.DefineFun("ceil", +[](double x) { return std::ceil(x); });
        m_parser.DefineFun("floor", +[](double x) { return std::floor(x); });
        m_parser.DefineOprt("%", +[](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
        m_parser.EnableOptimizer(false); // it turns x / 3 into x * (1 / 3), and whole results stop being whole
        for (qsizetype i = 0; i < m_names.size(); ++i)
            m_parser.DefineVar(m_names[i].toStdString(), &m_values[static_cast<size_t>(i)]);
        m_parser.SetExpr(expression.text.toStdString());
        m_parser.Eval();
        if (m_parser.GetNumResults() != 1)
            throw mu::ParserError("a comma is out of place");
    }

    static Formula& of(const Expression& expression)
    {
        thread_local std::map<QString, Formula> known;
        static std::mutex mutex; // muparser sets up shared state as it parses
        if (const auto found = known.find(expression.text); found != known.end())
            return found->second;
        const std::scoped_lock lock(mutex);
        try {
            return known.try_emplace(expression.text, expression).first->second;
        } catch (const mu::ParserError& error) {
            throw InputError(expression.where, text("cannot read the expression \"{}\": {}", expression.text, error.GetMsg()));
        }
    }

    double evaluate(const Expression& expression, const Parameters& scope)
    {
        for (qsizetype i = 0; i < m_names.size(); ++i)
            m_values[static_cast<size_t>(i)] = valueOf(m_names[i], expression, scope);
        return m_parser.Eval();
    }

    double evaluate(const std::vector<const double*>& places)
    {
        for (size_t i = 0; i < m_values.size(); ++i)
            m_values[i] = *places[i];
        return m_parser.Eval();
    }

private:
    static double valueOf(const QString& name, const Expression& expression, const Parameters& scope)
    {
        const QString* value = findParameter(scope, name);
        if (value == nullptr)
            throw InputError(expression.where, text("\"{}\" has no value in this case ({})", name, describe(scope)));
        if (const auto number = numberOfValue(*value, expression.where))
            return *number;
        throw InputError(expression.where, text("\"{}\" needs a number, but {} is \"{}\"", expression.text, name, *value));
    }

    QStringList m_names;
    std::vector<double> m_values;
    mu::Parser m_parser;
};

QString replaceNames(const QString& code, const Parameters& scope)
{
    QString replaced;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : identifier().globalMatch(code)) {
        if (const QString* value = findParameter(scope, match.captured())) {
            replaced += code.sliced(done, match.capturedStart() - done) + *value;
            done = match.capturedEnd();
        }
    }
    return replaced + code.sliced(done);
}

} // namespace

double Expression::evaluate(const Parameters& scope) const
{
    if (const auto number = toNumber(text))
        return *number;
    const double value = Formula::of(*this).evaluate(*this, scope);
    if (!std::isfinite(value))
        throw InputError(where, gpuci::text("\"{}\" has no finite value; is there a division by zero?", text));
    return value;
}

quint64 Expression::count(const Parameters& scope, const QString& what, quint64 least, quint64 most) const
{
    const double value = evaluate(scope);
    const double whole = std::round(value);
    if (std::abs(value - whole) > 1e-12 * std::abs(whole))
        throw InputError(
            where, gpuci::text("{} \"{}\" is {}, not a whole number. Wrap it in ceil() or floor().", what, text, numberText(value)));
    if (whole < static_cast<double>(least) || whole > static_cast<double>(most))
        throw InputError(where, gpuci::text("{} \"{}\" is {}, but must be from {} to {}", what, text, numberText(value), least, most));
    return static_cast<quint64>(whole);
}

void Expression::validate(const QStringList& known) const
{
    for (const QString& name : names())
        if (!known.contains(name))
            throw InputError(where,
                gpuci::text("\"{}\" uses {}, which has no value.{} The names here are: {}.", text, name, suggestion(name, known),
                    known.join(", ")));
    Formula::of(*this);
}

QStringList Expression::names() const
{
    QStringList found;
    for (const QRegularExpressionMatch& match : identifier().globalMatch(text))
        if (!found.contains(match.captured()))
            found << match.captured();
    return found;
}

std::function<double()> Expression::boundTo(std::vector<const double*> places) const
{
    if (const auto number = toNumber(text))
        return [number] { return *number; };
    return [formula = &Formula::of(*this), places = std::move(places)] { return formula->evaluate(places); };
}

std::optional<double> numberFor(const QString& value)
try {
    return numberOfValue(value, {});
} catch (const InputError&) {
    return std::nullopt;
}

QString substitute(const QString& code, const Parameters& scope)
{
    const Expression expression{code.trimmed()};
    if (std::ranges::none_of(expression.names(), [&](const QString& name) { return findParameter(scope, name) != nullptr; }))
        return code;
    const QString* value = findParameter(scope, expression.text);
    if (value != nullptr && !value->contains('^'))
        return *value;
    try {
        return numberText(expression.evaluate(scope));
    } catch (const InputError&) {
        return replaceNames(code, scope); // not arithmetic, so the compiler's to read
    }
}

QString substituteInName(const QString& name, const Parameters& scope)
{
    const qsizetype open = name.indexOf('<');
    if (open < 0 || !name.endsWith('>'))
        return replaceNames(name, scope);
    QStringList arguments = splitList(name.sliced(open + 1).chopped(1));
    for (QString& argument : arguments)
        argument = substitute(argument, scope);
    return replaceNames(name.first(open), scope) + '<' + arguments.join(", ") + '>';
}

QStringList splitList(const QString& list)
{
    QStringList items;
    QString item;
    int brackets = 0;
    int angles = 0; // inside other brackets, < and > may be comparisons
    for (const QChar c : list + ',') {
        if (c == ',' && brackets == 0 && angles <= 0) {
            items << std::exchange(item, {}).trimmed();
            continue;
        }
        brackets += static_cast<int>(QStringView(u"([{").contains(c)) - static_cast<int>(QStringView(u")]}").contains(c));
        if (brackets == 0)
            angles += static_cast<int>(c == '<') - static_cast<int>(c == '>');
        item += c;
    }
    if (!item.isEmpty())
        items << item.chopped(1).trimmed();
    return items == QStringList{""} ? QStringList() : items;
}

} // namespace gpuci
