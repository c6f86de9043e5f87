#include "core/analysis/instructions.h"

#include "core/format/wording.h"
#include "remote/text.h"

#include <QStringTokenizer>
#include <array>
#include <map>

namespace gpuci {
namespace {

constexpr size_t mostOpcodesNamed = 8;

/// Modifiers would split the counts too finely, but for the memory that a PTX instruction touches.
QStringView familyOf(QStringView opcode)
{
    for (const QStringView space : {u".global", u".shared"})
        if (const qsizetype at = opcode.indexOf(space); at > 0)
            return opcode.first(at + space.size());
    const qsizetype dot = opcode.indexOf(u'.');
    return dot < 0 ? opcode : opcode.first(opcode.sliced(dot).startsWith(u".local") ? dot + 6 : dot);
}

bool isPadding(QStringView opcode)
{
    return opcode == u"NOP" || opcode == u"s_nop" || opcode == u"s_code_end";
}

} // namespace

QStringView opcodeOf(QStringView line)
{
    const auto firstWord = [&] {
        line = line.trimmed();
        return line.first(std::ranges::find_if(line, [](QChar letter) { return letter.isSpace() || letter == u';'; }) - line.begin());
    };
    QStringView word = firstWord();
    if (word.startsWith(u'@')) {
        line = line.sliced(word.size());
        word = firstWord();
    }
    const auto spells = [](QChar letter) { return letter.isLetterOrNumber() || letter == u'.' || letter == u'_' || letter == u':'; };
    return !word.isEmpty() && word.front().isLetter() && !word.endsWith(u':') && std::ranges::all_of(word, spells) ? word : QStringView();
}

QString mixWords(const QString& before, const QString& after)
{
    using Counts = std::array<int, 2>;
    std::map<QStringView, Counts> mix;
    Counts total{};
    for (const size_t side : {0, 1}) {
        for (const QStringView line : qTokenize(side == 0 ? before : after, u'\n')) {
            if (const QStringView opcode = opcodeOf(line); !opcode.isEmpty() && !isPadding(opcode)) {
                ++mix[familyOf(opcode)][side];
                ++total[side];
            }
        }
    }
    std::multimap<int, QString, std::greater<>> changes;
    for (const auto& [family, counts] : mix)
        if (counts[0] != counts[1])
            changes.emplace(std::abs(counts[1] - counts[0]), text("{} {} -> {}", family.toString(), counts[0], counts[1]));
    if (changes.empty())
        return {};
    QStringList named;
    for (const auto& [size, words] : changes)
        named << words;
    if (changes.size() > mostOpcodesNamed + 1)
        named = named.first(mostOpcodesNamed) << text("and {} more", changes.size() - mostOpcodesNamed);
    return text("{}{}: {}", total[0] == total[1] ? "" : text("{} -> ", total[0]), counted(total[1], "instruction"), named.join(", "));
}

} // namespace gpuci
