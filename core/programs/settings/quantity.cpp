#include "core/programs/settings/quantity.h"

#include "core/format/units.h"
#include "core/text/parameters.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// How much of a line around a number can belong to it.
constexpr qsizetype numberReach = 100;

const QString numberForm = R"([-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)";
/// What may stand between a number and its unit: "10 ± 2 ms", "10(2) ms", "1.0/2.0/3.0 ms".
const QString spreadForm = R"((?:\h*\(?(?:±|\+/?-)\h*[\d.,]+(?:[eE][-+]?\d+)?(?:\h*%)?\)?|\(\d+\)|(?:/[\d.]+)+)?+)";

/// "0:01.23", "1:02:03", and Slurm's "2-01:02:03".
std::optional<Duration> clockIn(const QRegularExpressionMatch& match)
{
    // The unit tells that "rank 1:12.5 ms" is no clock.
    const QString unit = match.captured("after");
    if (isKnownUnit(unit) && conversionFactor(unit, "s") != 1 && (conversionFactor(unit, "s") != 60 || match.hasCaptured(u"hours")))
        return std::nullopt;
    const auto part = [&](const char* name) { return match.captured(name).toDouble(); };
    return Duration{(((((part("days") * 24) + part("hours")) * 60) + part("minutes")) * 60) + part("seconds"), match.capturedStart(),
        match.capturedEnd()};
}

std::optional<Duration> partsIn(const QRegularExpressionMatch& match)
{
    Duration duration{0, match.capturedStart(), match.capturedEnd()};
    int parts = 0;
    for (const auto& [name, seconds] : {std::pair{u"d", 86400.0}, {u"h", 3600}, {u"m", 60}, {u"s", 1}, {u"ms", 1e-3}}) {
        duration.seconds += match.captured(name).toDouble() * seconds;
        parts += match.hasCaptured(name) ? 1 : 0;
    }
    return parts > 1 ? std::optional(duration) : std::nullopt;
}

/// Whether a word after a number names the next figure or a statistic: "min: 3", "M=1024", "12 min, 14 max".
bool isLabel(const QString& word, const QString& before, const QString& after)
{
    static const QRegularExpression separator(R"(^(\h*)([:=])\h*([-+.]?\d)?)");
    static const QRegularExpression numberNext(R"(^[)\]]?\h*\d)");
    static const QRegularExpression maximum(R"(\d\h+\(?max\b)", QRegularExpression::CaseInsensitiveOption);
    const bool minimum = word.compare("min", Qt::CaseInsensitive) == 0;
    const QRegularExpressionMatch match = separator.match(after);
    if (!match.hasMatch())
        return minimum && (after.contains(numberNext) || before.contains(maximum) || after.contains(maximum));
    // "took 5 ms: done" and "5 ms = 200 fps" have units, but "iters: 5 ms: 200" is a list of names and values.
    return after.startsWith('=') || (word.size() == 1 && word != "s")
        || (match.hasCaptured(3) && (minimum || before.trimmed().endsWith(match.captured(2))));
}

} // namespace

std::optional<Quantity> readQuantity(const QString& written)
{
    // A class such as [0-9.,]+ also takes the comma or full stop that ends a phrase.
    static const QRegularExpression form(QRegularExpression::anchoredPattern(
        '(' + numberForm + ')' + spreadForm + R"(\h*(?|([\pL%/×][\pL%/_ ]*)|\(([\pL%/ ]+)\)|\[([\pL%/ ]+)\])?[.,]*)"));
    static const QRegularExpression afterDuration(R"(^\h*[\pL/]*[.,]*$)");
    const QString words = written.trimmed();
    if (const auto duration = durationAt(words, 0); duration && words.mid(duration->end).contains(afterDuration))
        return Quantity{duration->seconds, duration->unit};
    const QRegularExpressionMatch match = form.match(words);
    const auto number = toNumber(match.captured(1).remove(','));
    return number ? std::optional(Quantity{*number, match.captured(2).trimmed()}) : std::nullopt;
}

std::optional<Duration> durationAt(const QString& line, qsizetype position)
{
    static const QRegularExpression clock(R"((?<![\w.])(?<!\d:)(?:(?:(?<days>\d+)(?:-| days?, ))?(?<hours>\d+):)?(?<minutes>\d\d?):)"
                                          R"((?<seconds>[0-5]\d(?:\.\d++)?+)(?!:?\d)(?=\h*(?<after>[\pL/%]*)))");
    // "2 s 200 ms" is more likely two columns than one time, unlike "2s 200ms".
    static const QRegularExpression parts(R"((?<![\w.])(?=\d+\h*[dhms])(?:(?<d>\d+)\h*d(?:ays?)?(?![\pL/]))?)"
                                          R"((?:,?\h*(?<h>[\d.]+)\h*h(?:(?:ou)?rs?)?(?![\pL/]))?)"
                                          R"((?:,?\h*(?<m>[\d.]+)\h*m(?:in(?:ute)?s?)?(?![\pL/]))?)"
                                          R"((?:(?:,?\h*| and )(?<s>[\d.]+)\h*s(?:ec(?:ond)?s?)?(?!\pL))?)"
                                          R"((?:(?<=\d[ms]) ?(?<ms>[\d.]+)ms(?!\pL))?)");
    static const QRegularExpression divisor(R"(^/\pL+)");
    const qsizetype from = std::max<qsizetype>(position - numberReach, 0);
    const QString near = line.mid(from, 2 * numberReach);
    for (const auto& [form, read] : {std::pair{&clock, &clockIn}, {&parts, &partsIn}}) {
        for (const QRegularExpressionMatch& match : form->globalMatch(near)) {
            const bool covers = from + match.capturedStart() <= position && position < from + match.capturedEnd();
            if (const auto duration = covers ? read(match) : std::nullopt)
                return Duration{duration->seconds, from + duration->start, from + duration->end,
                    's' + divisor.match(near.mid(duration->end)).captured()};
        }
    }
    return std::nullopt;
}

UnitAfter unitAfter(const QString& line, qsizetype position)
{
    // A slash with spaces around it may also stand between two figures, and one before a file's name is part of a path.
    static const QString over = R"((?i:/|_per_|(?:\h|\b)per\h|\h/\h(?=(?:s|sec|second|it|iter|op|tok|token)\b)))";
    static const QString unit =
        R"((?:(?:\pL++-(?=\pL++/))?[\pL%°×]++|(?=/\pL|per ))(?:)" + over + R"(\pL[\pL\w]*+(?!\.[a-z]))*+(?!\w|/\pL))";
    static const QRegularExpression form("^(?>" + numberForm + ')' + spreadForm + R"([)\]*"']*(?<gap>\h*(?:[(\[]\h*)?)(?<unit>)" + unit
        + R"()(?=(?:\h(?<next>)" + unit + "))?)");
    static const QRegularExpression glued("^(?>" + numberForm + R"()(?![xX]\d)(\pL+\d[\w.]*))");
    static const QRegularExpression numberNext(R"(^\h+\d)");
    const auto isPlain = [](const QString& word) {
        static const QRegularExpression slash(R"(^(?!(?i:n/a|w/o|i/o|and/or)$).*(?:/|(?:\b|_)(?i:per)[\h_]))");
        return isKnownUnit(word) || word.contains(slash);
    };

    const QString rest = line.mid(position, numberReach);
    const QRegularExpressionMatch match = form.match(rest);
    UnitAfter found{match.captured("unit"), false, match.captured("gap").isEmpty()};
    if (found.unit.isEmpty()) // "1h30"
        return {glued.match(rest).captured(1), false, true};
    const QString after = rest.mid(match.capturedEnd());
    if (!found.attached && isLabel(found.unit, QStringView(line).left(position).right(numberReach).toString(), after))
        return {};
    found.plain = isPlain(found.unit);
    const QString next = match.captured("next");
    const QString afterNext = after.mid(next.size() + 1);
    const bool unitNext = isPlain(next) && !isLabel(next, {}, afterNext);
    if (withoutMultiple(found.unit).isEmpty()) {
        found.doubtful = !found.attached && found.unit.size() == 1 && after.contains(numberNext);
        found.unit += unitNext ? ' ' + next : QString();
    } else if (!found.plain && !found.attached && unitNext && (isRate(next) || next.endsWith("seconds"))
        && !afterNext.contains(numberNext)) {
        return {next, true}; // "1200 output tokens/s", "5 CPU seconds"
    }
    return found;
}

} // namespace gpuci
