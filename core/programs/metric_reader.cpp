#include "core/programs/metric_reader.h"

#include "core/project/matrix.h"
#include "core/project/quantity.h"
#include "core/words/units.h"

#include <cmath>

namespace gpuci {
namespace {

using Take = MetricSpec::Take;

constexpr size_t sampleLimit = 1'000'000;
constexpr qsizetype context = 40;

/// The word after a number, where it could be its unit. "min: 3" is the next figure's name.
QString wordAfter(const QString& rest)
{
    static const QRegularExpression word(R"(^\s*([\pL%][\pL/]*+)(?!\w|\s*[:=]))");
    return word.match(rest).captured(1);
}

bool isKnownUnit(const QString& word)
{
    return std::ranges::any_of(
        QStringList{"s", "B", "B/s", "FLOP/s"}, [&](const QString& unit) { return conversionFactor(word, unit).has_value(); });
}

} // namespace

MetricReader::MetricReader(const MetricSpec& spec)
    : m_spec(spec)
    , m_parameters(spec.parameters())
    , m_unit(spec.metric.unit)
{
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

std::optional<double> MetricReader::valueIn(const QRegularExpressionMatch& match, const QString& line)
{
    static const QRegularExpression numberGoesOn(R"(^(?:\.\d+)?(?:[eE][-+]?\d+)?)");
    static const QRegularExpression moreAfter(R"(^,?\d{3}(?!\d))");
    static const QRegularExpression moreBefore(R"((?:\d[.,]?|\d\.?[eE][-+]?|(?<![\w.-])[-.])$)");
    const qsizetype start = match.hasCaptured(m_valueGroup) ? match.capturedStart(m_valueGroup) : match.capturedStart();
    const auto refuse = [&](const QString& reason) {
        m_problem =
            text("the metric {} {}, in the line: {}", m_spec.metric.name, reason, line.mid(std::max<qsizetype>(start - 100, 0), 300));
        return std::nullopt;
    };

    // A pattern with an open end may have caught only a piece of a number: 1.2 of 1.2e-3, or 200 of 42,385,200.
    QString written = match.captured(m_valueGroup);
    qsizetype end = start + written.size();
    const bool openEnd = end == match.capturedEnd() && !written.isEmpty() && written.back().isDigit();
    if (openEnd) {
        written += numberGoesOn.match(line.mid(end, context)).captured();
        end = start + written.size();
    }
    const auto quantity = readQuantity(written);
    if (!quantity)
        return refuse(text("cannot read \"{}\" as a number", written.left(context)));
    const bool openStart = start == match.capturedStart() && written.front().isDigit();
    if ((openEnd && line.mid(end, context).contains(moreAfter)) || (openStart && line.left(start).right(context).contains(moreBefore)))
        return refuse(text("has a pattern that takes \"{}\" out of a longer number (try [-+0-9.,e]+)", written));

    const QString named = match.hasCaptured(u"unit") ? match.captured("unit").trimmed() : quantity->unit;
    const QString following = wordAfter(line.mid(end, context));
    const bool ambiguous = following == "min" && end >= match.capturedEnd(); // "12 min, 14 max"
    const QString printed = !named.isEmpty() || ambiguous ? named : following;
    if (m_unit.isEmpty() && m_kept == 0 && (!named.isEmpty() || isKnownUnit(printed)))
        m_unit = printed;
    const auto factor = conversionFactor(printed, m_unit);
    if (!factor && !named.isEmpty())
        return refuse(text("is in \"{}\", to which \"{}\" cannot be converted", m_unit, named));
    const double value = quantity->value * factor.value_or(1);
    return std::isfinite(value) ? std::optional(value) : refuse("is too large");
}

QString MetricReader::problem() const
{
    if (!m_problem.isEmpty() || !m_rows.empty())
        return m_problem;
    return text("nothing in {} matches the pattern of the metric {}, \"{}\"", m_spec.file.isEmpty() ? "its output" : m_spec.file,
        m_spec.metric.name, m_spec.pattern.value_or(QRegularExpression()).pattern());
}

std::vector<Reading> MetricReader::readings() const
{
    std::vector<Reading> readings;
    for (const auto& [params, samples] : m_rows) {
        const bool numbered = m_spec.take == Take::Each && samples.size() > 1;
        for (size_t i = 0; i < (numbered ? samples.size() : 1); ++i) {
            Reading& reading = readings.emplace_back(params, m_spec.metric);
            reading.metric.unit = m_unit;
            reading.metric.processes = {numbered ? Samples{samples[i]} : samples};
            if (numbered)
                reading.params.push_back({"match", QString::number(i + 1)});
        }
    }
    return readings;
}

} // namespace gpuci
