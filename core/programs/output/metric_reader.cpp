#include "core/programs/output/metric_reader.h"

#include "core/project/matrix.h"

#include <cmath>

namespace gpuci {
namespace {

using Take = MetricSpec::Take;

constexpr size_t sampleLimit = 1'000'000;
constexpr qsizetype context = 40;

/// "p99Latency" and "wall_time" give their words in lower case, with spaces between.
QString wordsOf(QString name)
{
    static const QRegularExpression joint(R"(_|(?<=[a-z])(?=[A-Z][a-z])|\d+)");
    return name.replace(joint, " ").toLower();
}

bool namesTime(const QString& name)
{
    static const QRegularExpression word(R"(\b(?:(?:run|wall)?time|latency|elapsed|duration)\b)");
    return wordsOf(name).contains(word);
}

bool namesRate(const QString& name)
{
    static const QRegularExpression word(
        R"(\b(?:throughput|bandwidth|speed(?:up)?|[fqt]ps|iops|[kmgtp]?(?:flops|bps)|per s(?:ec(?:ond)?)?)\b|/s(?:ec)?\b|^rate$)");
    return wordsOf(name).contains(word);
}

/// The unit decides. Without one the name does, and then the words of the pattern.
Better betterFor(const QString& unit, const QString& name, const QString& pattern)
{
    if (!unit.isEmpty() && unit != "x" && unit != "×")
        return isRate(unit) ? Better::Higher : Better::Lower;
    return !namesTime(name) && (namesRate(name) || (namesRate(pattern) && !namesTime(pattern))) ? Better::Higher : Better::Lower;
}

} // namespace

MetricReader::MetricReader(const MetricSpec& spec)
    : m_spec(spec)
    , m_parameters(spec.parameters())
    , m_unit(spec.metric.unit)
{
    static const QRegularExpression escapedClass(R"(\\[A-Za-z])");
    m_pattern = spec.pattern.value_or(QRegularExpression()).pattern().replace(escapedClass, " ").remove('\\');
    m_readsUnits = !m_pattern.contains("(?<unit>)");
    const QStringList groups = spec.pattern.value_or(QRegularExpression()).namedCaptureGroups();
    m_valueGroup =
        static_cast<int>(std::max<qsizetype>(groups.contains("value") ? groups.indexOf("value") : groups.indexOf(QString(), 1), 0));
}

bool MetricReader::add(const QRegularExpressionMatch& match, const QString& line)
{
    const auto value = m_problem.isEmpty() ? valueIn(match, line) : std::nullopt;
    if (!value)
        return false;
    Parameters params;
    for (const QString& name : m_parameters)
        if (const QString captured = match.captured(name).trimmed(); !captured.isEmpty())
            params.push_back({name, captured.left(200)});
    const size_t position = m_positions.value(identity(params), m_rows.size());
    if (position == m_rows.size()) {
        m_positions.insert(identity(params), position);
        m_rows.emplace_back(params, Samples());
    }
    Samples& samples = m_rows[position].second;
    if (samples.empty() || m_spec.take == Take::Each || m_spec.take == Take::All) {
        samples.push_back(*value);
        ++m_kept;
    } else if (m_spec.take == Take::Last) {
        samples.back() = *value;
    }
    if (const size_t rows = m_spec.take == Take::Each ? m_kept : m_rows.size(); rows > caseLimit || m_kept > sampleLimit)
        m_problem = text("the metric {} has more than the limit of {} {}. Narrow its pattern, or add take: last.", m_spec.metric.name,
            rows > caseLimit ? caseLimit : sampleLimit, rows > caseLimit ? "rows" : "samples");
    return m_problem.isEmpty() && (m_spec.take != Take::First || !m_parameters.isEmpty());
}

std::nullopt_t MetricReader::refuse(const QString& reason, const QString& line, qsizetype start)
{
    m_problem = text("the metric {} {}, in the line: {}", m_spec.metric.name, reason, line.mid(std::max<qsizetype>(start - 100, 0), 300));
    return std::nullopt;
}

std::optional<double> MetricReader::valueIn(const QRegularExpressionMatch& match, const QString& line)
{
    qsizetype start = match.hasCaptured(m_valueGroup) ? match.capturedStart(m_valueGroup) : match.capturedStart();
    while (start < match.capturedEnd(m_valueGroup) && line[start].isSpace())
        ++start;
    const auto quantity = quantityIn(match, line, start);
    if (!quantity || quantity->unit.isEmpty())
        return quantity ? std::optional(quantity->value) : std::nullopt;

    const QString& printed = quantity->unit;
    if (m_unit.isEmpty() && m_kept == 0) {
        m_unit = withoutMultiple(printed);
        if (m_spec.metric.reference && !m_unit.isEmpty() && !spells(m_unit))
            return refuse(text("has a reference with no unit, but is printed with one (add unit: {}, if the reference is in that)", m_unit),
                line, start);
    }
    if (!m_conversions.contains(printed)) {
        const auto convert = conversionFrom(printed);
        if (!convert)
            return refuse(
                text("is in \"{}\", to which \"{}\" cannot be converted (set unit: {}, or narrow the pattern; if that is no unit, "
                     "end the pattern with (?<unit>))",
                    m_unit, printed, printed),
                line, start);
        m_conversions.insert(printed, *convert);
    }
    return m_conversions[printed](quantity->value);
}

std::optional<Quantity> MetricReader::quantityIn(const QRegularExpressionMatch& match, const QString& line, qsizetype start)
{
    static const QRegularExpression numberGoesOn(R"(^(?:\.\d+)?(?:[eE][-+]?\d+)?)");
    static const QRegularExpression moreAfter(R"(^(?:,?\d{3}|:[0-5]\d(?=\h*h))(?!\d))");
    static const QRegularExpression moreBefore(R"((?:\d[.,]?|\d\.?[eE][-+]?|(?<![\w.-])[-.])$)");
    static const QRegularExpression notZero("[1-9]");
    static const QRegularExpression statistics(R"(\hmin\h.*\bmax\b)"); // "runs 10 min 2.5 s max 3 s"

    QString written = match.captured(m_valueGroup).trimmed();
    const bool negative = written.startsWith('-');
    const qsizetype digits = negative ? start + 1 : start;
    if (const auto duration = m_readsUnits && !written.isEmpty() ? durationAt(line, digits) : std::nullopt) {
        if (!line.sliced(duration->start, digits - duration->start).contains(notZero))
            return Quantity{negative ? -duration->seconds : duration->seconds, duration->unit};
        if (!line.mid(duration->start, 2 * context).contains(statistics))
            return refuse(text("has a pattern that takes \"{}\" out of the time \"{}\" (let its group start where the time does)", written,
                              line.sliced(duration->start, duration->end - duration->start)),
                line, start);
    }

    // A pattern with an open end may have caught only a piece of a number: 1.2 of 1.2e-3, or 200 of 42,385,200.
    qsizetype end = start + written.size();
    const bool openEnd = end == match.capturedEnd() && !written.isEmpty() && written.back().isDigit();
    if (openEnd) {
        written += numberGoesOn.match(line.mid(end, context)).captured();
        end = start + written.size();
    }
    auto quantity = readQuantity(written);
    if (!quantity)
        return refuse(text("cannot read \"{}\" as a number", written.left(context)), line, start);
    const bool openStart = start == match.capturedStart() && written.front().isDigit();
    if ((openEnd && line.mid(end, context).contains(moreAfter)) || (openStart && line.left(start).right(context).contains(moreBefore)))
        return refuse(text("has a pattern that takes \"{}\" out of a longer number (try [-+0-9.,e]+)", written), line, start);
    if (!m_readsUnits)
        return Quantity{quantity->value, {}};

    const UnitAfter after = unitAfter(line, start);
    if (after.doubtful && quantity->unit.isEmpty() && !match.hasCaptured(u"unit"))
        return refuse(text("is followed by \"{}\", which may be a prefix or a name (take it into the number's group, or end the pattern "
                           "with (?<unit>))",
                          after.unit),
            line, start);
    quantity->unit = unitOf(match, quantity->unit, after);
    return quantity;
}

/// `captured` is what the number's own group holds besides the number.
QString MetricReader::unitOf(const QRegularExpressionMatch& match, const QString& captured, const UnitAfter& after) const
{
    static const QRegularExpression brackets(R"(^[(\[]|[)\]]?[.,;:]*$)");
    const QString group = match.captured("unit").trimmed().remove(brackets);
    // A group may hold only a piece of the unit, as \w+ does of GB/s.
    if (const QString named = group.isEmpty() ? captured : group; !named.isEmpty())
        return after.plain && after.unit.contains(named) ? after.unit : named;
    // A word that the pattern spells out, as in "0.5user", is the same on both sides, so it hides no change.
    const bool isUnit =
        after.plain || (after.attached && !spells(after.unit)) || (!m_unit.isEmpty() && conversion(after.unit, m_unit).has_value());
    return isUnit ? after.unit : QString();
}

std::optional<Conversion> MetricReader::conversionFrom(const QString& printed) const
{
    if (const auto convert = conversionOfPrinted(printed, m_unit))
        return convert;
    // "ns/op" passes for a time only where the pattern holds it to that, since ms/batch could turn into ms/item unseen.
    return isTime(printed) && spells(printed.mid(printed.indexOf('/'))) ? conversion(printed.section('/', 0, 0), m_unit) : std::nullopt;
}

/// Whether the pattern has this as plain text, and not as one of several choices.
bool MetricReader::spells(const QString& unit) const
{
    const QString edge = unit.startsWith('/') ? "" : R"((?<![\pL|?\[\]]))";
    return m_pattern.contains(unit) && m_pattern.contains(QRegularExpression(edge + QRegularExpression::escape(unit) + R"((?![\pL|]))"));
}

QString MetricReader::problem() const
{
    const Metric& metric = m_spec.metric;
    if (!m_problem.isEmpty())
        return m_problem;
    if (m_rows.empty())
        return text("nothing in {} matches the pattern of the metric {}, \"{}\"", m_spec.file.isEmpty() ? "its output" : m_spec.file,
            metric.name, m_spec.pattern.value_or(QRegularExpression()).pattern());
    // Only what is kept counts: with take: last, a progress line may well start at zero.
    const bool timed = !metric.counter && (m_unit.isEmpty() ? namesTime(metric.name) : isTime(m_unit));
    for (const auto& [params, samples] : m_rows) {
        for (const double value : samples) {
            if (std::isfinite(value) && (!timed || value > 0))
                continue;
            const QString subject = text("the metric {} {}", metric.name, describe(params)).trimmed();
            if (!std::isfinite(value))
                return text("{} has no finite value in {}: what was printed is zero, or too large", subject, m_unit);
            return text("{} is {}, and a time of zero or less is no measurement. Print more digits or time more work; if it is not to "
                        "be judged, add kind: counter.",
                subject, text("{:g} {}", value, m_unit).trimmed());
        }
    }
    return {};
}

std::vector<Reading> MetricReader::readings() const
{
    const Better better = m_spec.betterIsStated ? m_spec.metric.better : betterFor(m_unit, m_spec.metric.name, m_pattern);
    std::vector<Reading> readings;
    for (const auto& [params, samples] : m_rows) {
        const bool numbered = m_spec.take == Take::Each && samples.size() > 1;
        for (size_t i = 0; i < (numbered ? samples.size() : 1); ++i) {
            Reading& reading = readings.emplace_back(params, m_spec.metric);
            reading.metric.unit = m_unit;
            reading.metric.better = better;
            reading.metric.processes = {numbered ? Samples{samples[i]} : samples};
            if (numbered)
                reading.params.push_back({"match", QString::number(i + 1)});
        }
    }
    return readings;
}

} // namespace gpuci
