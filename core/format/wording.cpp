#include "core/format/wording.h"

#include "core/format/units.h"
#include "remote/shell.h"
#include "remote/text.h"

#include "core/project/backend.h"
#include <QRegularExpression>

#include <cmath>

namespace gpuci {
namespace {

bool isOfMachine(const Difference& difference)
{
    static const QStringList fields{"card", "host", "multiprocessors", "memory", "power limit", "driver", "compiler"};
    return fields.contains(difference.field);
}

QString describe(const Difference& difference)
{
    return text("{} {} -> {}", difference.field, difference.before, difference.after);
}

} // namespace

QString statusWords(const CaseResult& row)
{
    if (row.builtOnly())
        return "built";
    return (row.needsInput ? "needs arguments" : nameOf(row.status).replace('_', ' '))
        + (!row.failed() || row.failsRun() ? ""
                : row.regressed            ? " (regression)"
                                           : " (allowed)");
}

QString regimeWords(const CaseResult& row)
{
    const auto mean = [&](std::optional<double> Conditions::* field, const char* unit) {
        double sum = 0;
        for (const Conditions& conditions : row.conditions)
            sum += (conditions.*field).value_or(std::nan(""));
        return sum > 0 ? text("{:.0f} {}", sum / static_cast<double>(row.conditions.size()), unit) : QString();
    };
    const QString state = row.sustained() ? joined({mean(&Conditions::clockMhz, "MHz"), mean(&Conditions::watts, "W")}, ", ") : QString();
    return state.isEmpty() ? row.regime : row.regime + " at " + state;
}

QString checkWords(const CaseResult& row)
{
    return checkNames[static_cast<qsizetype>(row.check)] + (row.sanitized ? ", sanitized" : "");
}

QString verdictWords(Verdict verdict)
{
    return nameOf(verdict).replace('_', ' ');
}

QString verdictWords(const Comparison& comparison)
{
    return verdictWords(comparison.verdict) + (comparison.tailMoved() ? " (tail)" : comparison.identical ? " (identical code)" : "");
}

QString intervalWords(const Estimate& change)
{
    return change.low && change.high ? text("{} to {}", formatChange(*change.low), formatChange(*change.high)) : QString();
}

bool isHash(const Difference& difference)
{
    return difference.field == "code" || difference.field == "source";
}

QString causeWords(const std::vector<Difference>& differences, const QStringList& edits)
{
    const auto has = [&](const char* field) { return std::ranges::count(differences, field, &Difference::field) > 0; };
    QStringList causes = has("source") ? edits : QStringList();
    for (const Difference& difference : differences)
        if (!isOfMachine(difference) && !isHash(difference))
            causes << describe(difference);
    // That the machine code follows an edit goes without saying.
    if (has("source") ? edits.isEmpty() : has("code"))
        causes << (has("source") ? "source changed" : "machine code changed");
    return causes.join(", ");
}

QString causeWords(const Comparison& comparison, const QStringList& edits)
{
    if (!comparison.identical)
        return causeWords(comparison.differences, edits);
    std::vector<Difference> others = comparison.differences;
    std::erase_if(others, isHash);
    const bool unexplained = comparison.verdict == Verdict::Slower || comparison.verdict == Verdict::Faster;
    return joined({causeWords(others), unexplained ? "its code and launch are identical, so look to the machine" : ""}, ", ");
}

QString withoutFlags(QString advice)
{
    static const QRegularExpression flag(R"( \(--[^)]*\))");
    return advice.remove(flag);
}

QString machineWords(const Comparison& comparison)
{
    QStringList changes;
    for (const Difference& difference : comparison.differences)
        if (isOfMachine(difference))
            changes << describe(difference);
    return changes.join(", ");
}

QString tellingLine(const QString& log)
{
    static const QRegularExpression error(R"(^.*\berror\b.*$)", QRegularExpression::MultilineOption);
    const QRegularExpressionMatch match = error.match(log);
    return match.hasMatch() ? match.captured() : log.trimmed().section('\n', 0, 0);
}

QString gistOf(const QString& log)
{
    const QString telling = tellingLine(log);
    return (telling.endsWith(':') ? telling + ' ' + log.trimmed().section('\n', -1) : telling).left(300);
}

QString deviceWords(const Device& device)
{
    const bool byDriver = traitsNamed(device.backend).compiledByDriver;
    return joined({device.backend, device.gpu ? "" : "a CPU, not a GPU", byDriver || device.api == "cpu" ? "" : device.arch,
                      device.driver.isEmpty() ? "" : "driver " + device.driver, byDriver ? "" : device.compiler},
        ", ");
}

QString joined(QStringList parts, const QString& separator)
{
    parts.removeAll(QString());
    return parts.join(separator);
}

QString counted(qsizetype count, const char* noun)
{
    return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

QString commandFor(const QStringList& words)
{
    static const QRegularExpression plain(QRegularExpression::anchoredPattern(R"([\w%+,./:=@-]+)"));
    QString line = "gpuci-app";
    for (const QString& word : words)
        line += ' ' + (word.contains(plain) ? word : remote::quote(word));
    return line;
}

} // namespace gpuci
