#include "core/format/plain_text.h"

#include <QRegularExpression>

namespace gpuci::report {
namespace {

const QRegularExpression commandStart(R"(^(\h*):(?=:))", QRegularExpression::MultilineOption);

/// A pattern matches nothing at all in text that holds half a surrogate pair, so such halves go first.
QString whole(const QString& text)
{
    return text.isValidUtf16() ? text : QString::fromUtf8(text.toUtf8());
}

} // namespace

QString printable(const QString& text)
{
    static const QRegularExpression unprintable(
        R"(\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}\x{fffe}\x{ffff}])");
    return whole(text).remove(unprintable);
}

QString oneLine(const QString& text, qsizetype most)
{
    const QString line = printable(text.left(8 * most)).simplified();
    return line.size() > most ? whole(line.left(most - 1)) + u'…' : line;
}

QString excerpt(const QString& log, qsizetype most)
{
    QString all = printable(log);
    if (all.size() <= most)
        return all;
    QString head = all.left(most / 2);
    QString tail = all.right(most / 2);
    if (const qsizetype end = head.lastIndexOf('\n'); end > most / 4)
        head.truncate(end);
    if (const qsizetype start = tail.indexOf('\n'); start < most / 4)
        tail.remove(0, start + 1);
    return whole(head) + "\n[" + QString::number(all.size() - head.size() - tail.size()) + " characters left out]\n" + whole(tail);
}

QString withoutWorkflowCommands(QString text)
{
    return text.replace(commandStart, "\\1: ").replace("##[", "## [");
}

QString escapeMarkup(const QString& text)
{
    return printable(text).toHtmlEscaped();
}

QByteArray inertMarkup(QString markup)
{
    return markup.replace(commandStart, "\\1&#58;").replace("##[", "##&#91;").toUtf8();
}

QByteArray inertJson(QByteArray json)
{
    return json.replace("##[", "##\\u005b");
}

} // namespace gpuci::report
