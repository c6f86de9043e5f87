#include "core/kernels/build/tokens.h"

namespace gpuci {
namespace {

bool isWordCharacter(QChar c)
{
    return c.isLetterOrNumber() || c == '_' || c == '$';
}

qsizetype endOf(QStringView source, QStringView closing, qsizetype from)
{
    const qsizetype found = source.indexOf(closing, from);
    return found < 0 ? source.size() : found + closing.size();
}

qsizetype endOfQuoted(QStringView source, qsizetype start)
{
    qsizetype i = start + 1;
    while (i < source.size() && source[i] != source[start] && source[i] != '\n')
        i += source[i] == '\\' ? 2 : 1;
    return std::min(i + 1, source.size());
}

qsizetype endOfWord(QStringView source, qsizetype start)
{
    const bool number = source[start].isDigit();
    qsizetype i = start;
    while (i < source.size() && (isWordCharacter(source[i]) || (number && (source[i] == '.' || source[i] == '\''))))
        ++i;
    if (source[i - 1] == 'R' && source.mid(i).startsWith('"')) {
        const qsizetype body = endOf(source, u"(", i);
        return endOf(source, QString(')' + source.mid(i + 1, body - i - 2).toString() + '"'), body);
    }
    return i;
}

} // namespace

QStringList tokenize(QStringView source)
{
    QStringList tokens;
    for (qsizetype start = 0, end = 0; start < source.size(); start = end) {
        const QChar first = source[start];
        if (first == '#')
            end = endOf(source, u"\n", start);
        else if (first == '"' || first == '\'')
            end = endOfQuoted(source, start);
        else if (isWordCharacter(first))
            end = endOfWord(source, start);
        else
            end = start + (source.mid(start, 2) == u"::" || source.mid(start, 2) == u"==" ? 2 : 1);
        if (first != '#' && !first.isSpace())
            tokens << source.mid(start, end - start).toString();
    }
    return tokens;
}

bool isIdentifier(const QString& token)
{
    return !token.isEmpty() && !token[0].isDigit() && std::ranges::all_of(token, isWordCharacter);
}

QString spell(const QStringList& tokens)
{
    QString text;
    for (const QString& token : tokens) {
        if (!text.isEmpty() && (text.endsWith(',') || ((isWordCharacter(text.back()) || text.endsWith('*')) && isWordCharacter(token[0]))))
            text += ' ';
        text += token;
    }
    return text;
}

} // namespace gpuci
