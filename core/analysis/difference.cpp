#include "core/analysis/difference.h"

#include "core/analysis/instructions.h"
#include "core/format/wording.h"
#include "remote/text.h"

#include <QHash>
#include <QRegularExpression>
#include <dtl/dtl.hpp>

namespace gpuci {
namespace {

using LineKind = DiffLine::Kind;
using Keys = std::vector<qsizetype>;
using Places = std::pair<qsizetype, qsizetype>; ///< On both sides.

constexpr qsizetype longestLine = 1000;
constexpr qsizetype mostLinesAligned = 200'000;
constexpr qsizetype linesInSlice = 1000;

QList<QStringView> linesIn(QStringView all)
{
    QList<QStringView> lines = all.sliced(all.startsWith(QChar::ByteOrderMark) ? 1 : 0).split(u'\n');
    for (QStringView& line : lines)
        if (line.endsWith(u'\r'))
            line.chop(1);
    if (lines.last().isEmpty())
        lines.removeLast();
    return lines;
}

/// dtl cannot be told to give up. Once the budget is spent, this calls all lines equal, which ends its search at once.
struct BudgetedEquality {
    qint64* budget;

    bool impl(qsizetype a, qsizetype b) const
    {
        // A mismatch also costs a node of the search, of which dtl holds two million.
        *budget -= a == b ? 1 : 20;
        return a == b || *budget < 0;
    }
};

struct Alignment {
    std::vector<Places> pairs; ///< The places of equal keys, in order.
    bool rough = false;
};

/// Adds the pairs of a[from.first, to.first) and b[from.second, to.second), unless finding them costs too much.
bool alignPart(const Keys& a, const Keys& b, Places from, Places to, std::vector<Places>& pairs)
{
    if (from.first == to.first || from.second == to.second)
        return true;
    qint64 budget = 30'000'000;
    dtl::Diff<qsizetype, Keys, BudgetedEquality> diff(Keys(a.begin() + from.first, a.begin() + to.first),
        Keys(b.begin() + from.second, b.begin() + to.second), BudgetedEquality{&budget});
    diff.compose();
    if (budget < 0)
        return false;
    for (const auto& [key, edit] : diff.getSes().getSequence()) {
        if (edit.type == dtl::SES_COMMON)
            pairs.push_back(from);
        from.first += edit.type != dtl::SES_ADD ? 1 : 0;
        from.second += edit.type != dtl::SES_DELETE ? 1 : 0;
    }
    return true;
}

Alignment align(const Keys& a, const Keys& b)
{
    const qsizetype head = std::ranges::mismatch(a, b).in1 - a.begin();
    const qsizetype tail = std::mismatch(a.rbegin(), a.rend() - head, b.rbegin(), b.rend() - head).first - a.rbegin();
    const Places rest{std::ssize(a) - head - tail, std::ssize(b) - head - tail};
    const auto cut = [&](qsizetype part, qsizetype parts) {
        return Places{head + (rest.first * part / parts), head + (rest.second * part / parts)};
    };

    Alignment alignment;
    for (qsizetype i = 0; i < head; ++i)
        alignment.pairs.emplace_back(i, i);
    const qsizetype lines = rest.first + rest.second;
    alignment.rough = lines > mostLinesAligned || !alignPart(a, b, cut(0, 1), cut(1, 1), alignment.pairs);
    // Slices cost little however they differ, and match well where the changes are spread out.
    const qsizetype slices = alignment.rough && lines <= mostLinesAligned ? (lines / linesInSlice) + 1 : 0;
    for (qsizetype slice = 0; slice < slices; ++slice)
        alignPart(a, b, cut(slice, slices), cut(slice + 1, slices), alignment.pairs);
    for (qsizetype left = tail; left > 0; --left)
        alignment.pairs.emplace_back(std::ssize(a) - left, std::ssize(b) - left);
    return alignment;
}

std::vector<DiffLine> withFolds(const std::vector<DiffLine>& lines, int context)
{
    std::vector<DiffLine> kept;
    for (auto next = lines.begin(); next != lines.end();) {
        const auto change = std::find_if(next, lines.end(), [](const DiffLine& line) { return line.kind != LineKind::Same; });
        const int leading = next == lines.begin() ? 0 : context;
        const int trailing = change == lines.end() ? 0 : context;
        if (next == lines.begin() && change == lines.end())
            break;
        if (const auto hidden = static_cast<int>(change - next - leading - trailing); hidden > 1) {
            kept.insert(kept.end(), next, next + leading);
            kept.push_back({LineKind::Fold, {next[leading].before.number}, {next[leading].after.number}, hidden});
            next = change - trailing;
        }
        const auto end = change == lines.end() ? change : change + 1;
        kept.insert(kept.end(), std::exchange(next, end), end);
    }
    return kept;
}

QString displayed(QStringView line)
{
    QString shown;
    for (const QChar letter : line.left(longestLine))
        shown += letter == u'\t' ? QString(4 - (shown.size() % 4), u' ') : QString(letter);
    return line.size() > longestLine ? shown + u'…' : shown;
}

Diff diffBy(QStringView (*keyOf)(QStringView), const QString& before, const QString& after, int context)
{
    const QList<QStringView> a = linesIn(before);
    const QList<QStringView> b = linesIn(after);
    QHash<QStringView, qsizetype> known;
    const auto keysOf = [&](const QList<QStringView>& lines) {
        Keys keys;
        for (const QStringView line : lines)
            keys.push_back(*known.insert(keyOf(line), known.value(keyOf(line), known.size())));
        return keys;
    };
    const Keys keysBefore = keysOf(a);
    Alignment alignment = align(keysBefore, keysOf(b));
    alignment.pairs.emplace_back(a.size(), b.size());

    std::vector<DiffLine> lines;
    int i = 0;
    int j = 0;
    const auto add = [&](LineKind kind) {
        lines.push_back({kind, {kind == LineKind::Added ? 0 : ++i}, {kind == LineKind::Removed ? 0 : ++j}});
    };
    for (const auto& [untilA, untilB] : alignment.pairs) {
        while (i < untilA || j < untilB)
            add(i == untilA ? LineKind::Added : j == untilB ? LineKind::Removed : a[i] == b[j] ? LineKind::Same : LineKind::Changed);
        if (i < a.size())
            add(a[i] == b[j] ? LineKind::Same : LineKind::Operands);
    }

    Diff diff{withFolds(lines, context), alignment.rough};
    for (DiffLine& line : diff.lines)
        for (const auto& [side, source] : {std::pair(&line.before, &a), {&line.after, &b}})
            if (side->number > 0 && line.kind != LineKind::Fold)
                side->text = displayed(source->at(side->number - 1));
    return diff;
}

QList<QStringView> wordsIn(const QString& line)
{
    static const QRegularExpression word(R"([\w%$.]+|\S)", QRegularExpression::UseUnicodePropertiesOption);
    QList<QStringView> words;
    for (const QRegularExpressionMatch& match : word.globalMatch(line))
        words << QStringView(line).sliced(match.capturedStart(), match.capturedLength());
    return words;
}

} // namespace

QString Diff::words() const
{
    QStringList parts;
    for (const auto& [kind, what] : {std::pair(LineKind::Changed, "changed"), {LineKind::Added, "added"}, {LineKind::Removed, "removed"},
             {LineKind::Operands, "with other operands"}})
        if (const auto count = std::ranges::count(lines, kind, &DiffLine::kind); count > 0)
            parts << text("{} {}", parts.isEmpty() ? counted(count, "line") : QString::number(count), what);
    return parts.isEmpty() ? "the same" : parts.join(", ") + (rough ? " (too different to align in full)" : "");
}

Diff diffText(const QString& before, const QString& after, int context)
{
    return diffBy([](QStringView line) { return line; }, before, after, context);
}

Diff diffListings(const QString& before, const QString& after, int context)
{
    const auto keyOf = [](QStringView line) {
        const QStringView opcode = opcodeOf(line);
        return !opcode.isEmpty() ? opcode : line.trimmed().endsWith(u':') ? QStringView(u":") : line; // labels are renumbered too
    };
    return diffBy(keyOf, before, after, context);
}

std::vector<Stretch> changedWords(const QString& line, const QString& other)
{
    const QList<QStringView> own = wordsIn(line);
    const QList<QStringView> theirs = wordsIn(other);
    const qsizetype head = std::ranges::mismatch(own, theirs).in1 - own.begin();
    const qsizetype tail = std::mismatch(own.rbegin(), own.rend() - head, theirs.rbegin(), theirs.rend() - head).first - own.rbegin();
    std::vector<Stretch> stretches;
    bool adjacent = false;
    for (qsizetype i = head; i < own.size() - tail; ++i) {
        const bool differs = own.size() != theirs.size() || own[i] != theirs[i];
        const qsizetype start = own[i].data() - line.data();
        if (differs && !adjacent)
            stretches.push_back({start});
        if (differs)
            stretches.back().length = start + own[i].size() - stretches.back().start;
        adjacent = differs;
    }
    return stretches;
}

std::vector<DiffPiece> piecesOf(const DiffLine& line, bool before)
{
    const QString& own = before ? line.before.text : line.after.text;
    if (line.kind != LineKind::Changed && line.kind != LineKind::Operands)
        return {{own}};
    std::vector<DiffPiece> pieces;
    qsizetype done = 0;
    for (const auto& [start, length] : changedWords(own, before ? line.after.text : line.before.text)) {
        pieces.push_back({own.sliced(done, start - done)});
        pieces.push_back({own.sliced(start, length), true});
        done = start + length;
    }
    pieces.push_back({own.sliced(done)});
    return pieces;
}

} // namespace gpuci
