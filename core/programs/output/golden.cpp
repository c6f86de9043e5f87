#include "core/programs/output/golden.h"

#include <QBuffer>
#include <QFile>
#include <cmath>

namespace gpuci {
namespace {

constexpr qsizetype blockBytes = 1 << 16;
constexpr qsizetype longestWord = 512;

bool isDigit(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool isSpace(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

/// The length of the number that the text starts with, or 0.
qsizetype numberLength(QByteArrayView text)
{
    const auto past = [&](qsizetype at, std::string_view any) {
        return at < text.size() && any.find(text[at]) != std::string_view::npos ? at + 1 : at;
    };
    const auto pastDigits = [&](qsizetype at) {
        while (at < text.size() && isDigit(text[at]))
            ++at;
        return at;
    };
    const qsizetype start = past(0, "+-");
    const qsizetype whole = pastDigits(start);
    const qsizetype point = past(whole, ".");
    const qsizetype end = pastDigits(point);
    if (whole == start && end == point)
        return 0;
    const qsizetype exponent = past(past(end, "eE"), "+-");
    return past(end, "eE") > end && pastDigits(exponent) > exponent ? pastDigits(exponent) : end;
}

/// The part around `column`, with what cannot be seen spelt out.
QString excerpt(const QByteArray& content, qsizetype column, bool binary)
{
    if (binary)
        return "the bytes " + QString::fromLatin1(content.mid(column, 8).toHex(' '));
    const qsizetype start = std::max<qsizetype>(column - 60, 0);
    return text("\"{}{}{}\"", start > 0 ? "..." : "", QString::fromUtf8(content.mid(start, 120)).replace('\t', "\\t").replace('\r', "\\r"),
        content.size() > start + 120 ? "..." : "");
}

} // namespace

void Golden::Cutter::add(const QByteArray& piece)
{
    bytes.remove(0, std::exchange(at, 0));
    bytes += piece;
    if (!begun && bytes.size() >= 3) {
        begun = true;
        at = !binary && bytes.startsWith("\xEF\xBB\xBF") ? 3 : 0;
    }
}

std::optional<Golden::Token> Golden::Cutter::next()
{
    if (numbers)
        return nextWord();
    // Where a token ends must not depend on how the stream arrived.
    const qsizetype left = bytes.size() - at;
    if (left == 0 || (!ended && left <= blockBytes))
        return std::nullopt;
    qsizetype length = QByteArrayView(bytes).sliced(at, std::min(left, blockBytes)).indexOf('\n') + 1;
    if (length == 0)
        length = std::min(left, blockBytes) + (left > blockBytes && bytes.at(at + blockBytes) == '\n' ? 1 : 0);
    Token token{bytes.sliced(at, length), {}, line};
    at += length;
    line += token.text.endsWith('\n') ? 1 : 0;
    if (!binary && token.text.endsWith("\r\n"))
        token.text.remove(length - 2, 1);
    return token;
}

std::optional<Golden::Token> Golden::Cutter::nextWord()
{
    for (; at < bytes.size() && isSpace(bytes.at(at)); ++at)
        line += bytes.at(at) == '\n' ? 1 : 0;
    const qsizetype left = bytes.size() - at;
    if (left == 0 || (!ended && left < longestWord))
        return std::nullopt;
    const QByteArrayView rest = QByteArrayView(bytes).sliced(at, std::min(left, longestWord));
    Token token{{}, {}, line};
    qsizetype length = numberLength(rest);
    if (length > 0) {
        bool valid = false;
        const double number = rest.first(length).toDouble(&valid);
        token.number = valid ? std::optional(number) : std::nullopt;
    } else {
        for (length = 1; length < rest.size() && !isSpace(rest[length]) && numberLength(rest.sliced(length)) == 0;)
            ++length;
    }
    token.text = rest.first(length).toByteArray();
    at += length;
    return token;
}

Golden::Golden(const remote::File& expected, std::optional<Tolerance> tolerance)
    : m_tolerance(tolerance)
{
    if (expected.diskPath.isEmpty()) {
        auto buffer = std::make_unique<QBuffer>();
        buffer->setData(expected.content);
        m_file = std::move(buffer);
    } else {
        m_file = std::make_unique<QFile>(expected.diskPath);
    }
    if (!m_file->open(QIODevice::ReadOnly))
        throw InputError({expected.path}, text("cannot read it ({})", m_file->errorString()));
    const bool binary = m_file->peek(blockBytes).contains('\0');
    // Bytes that happen to be digits or spaces are neither.
    if (binary && tolerance)
        throw InputError(
            {expected.path}, "a tolerance needs numbers as text, and this is binary or UTF-16. Remove the tolerance, or save it as UTF-8.");
    m_expected = m_actual = {tolerance.has_value(), binary};
}

void Golden::add(const QByteArray& piece)
{
    if (!m_difference.isEmpty())
        return;
    m_actual.add(piece);
    compareArrived();
}

QString Golden::finish()
{
    m_actual.ended = true;
    compareArrived();
    if (const auto expected = m_difference.isEmpty() ? nextExpected() : std::nullopt)
        m_difference = describe(expected, std::nullopt);
    return m_difference;
}

std::optional<Golden::Token> Golden::nextExpected()
{
    while (true) {
        if (auto token = m_expected.next(); token || m_expected.ended)
            return token;
        const QByteArray piece = m_file->read(blockBytes);
        m_expected.add(piece);
        m_expected.ended = piece.isEmpty();
    }
}

void Golden::compareArrived()
{
    while (m_difference.isEmpty()) {
        const auto actual = m_actual.next();
        if (!actual)
            return;
        if (const auto expected = nextExpected(); !expected || !agree(*expected, *actual))
            m_difference = describe(expected, actual);
    }
}

bool Golden::agree(const Token& expected, const Token& actual)
{
    if (!m_tolerance || !expected.number || !actual.number)
        return expected.text == actual.text;
    const double size = std::abs(*expected.number);
    const double allowed = m_tolerance->absolute + (m_tolerance->relative * size);
    m_anyNonZero = m_anyNonZero || size > 0;
    m_anyBeyondTolerance = m_anyBeyondTolerance || size > allowed;
    // 1.1 and 1.0 lie 0.1 apart as they are written, though a little further as doubles.
    const double rounding = allowed > 0 ? std::numeric_limits<double>::epsilon() * (size + allowed) : 0;
    return std::abs(*actual.number - *expected.number) <= allowed + rounding;
}

QString Golden::describe(const std::optional<Token>& expected, const std::optional<Token>& actual) const
{
    const qsizetype column =
        expected && actual && !m_tolerance ? std::ranges::mismatch(expected->text, actual->text).in1 - expected->text.begin() : 0;
    const auto shown = [&](const std::optional<Token>& token, const std::optional<Token>& other) {
        if (!token)
            return QString("the end");
        const bool broken = !m_actual.binary && token->text.endsWith('\n');
        const bool onlyBreakDiffers = other && other->text == token->text + '\n';
        return excerpt(token->text.chopped(broken ? 1 : 0), column, m_actual.binary) + (onlyBreakDiffers ? " with no line break" : "");
    };
    const QString apart = expected && actual && expected->number && actual->number
        ? text(", which is {:.3g} away", std::abs(*actual->number - *expected->number))
        : "";
    return text("at line {}: expected {}, but found {}{}", (actual ? actual : expected).value_or(Token()).line, shown(expected, actual),
        shown(actual, expected), apart);
}

} // namespace gpuci
