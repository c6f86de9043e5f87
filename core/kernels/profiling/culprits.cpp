#include "core/kernels/profiling/culprits.h"

#include <QRegularExpression>
#include <map>
#include <set>

namespace gpuci {
namespace {

using LineKey = std::pair<QString, int>;

LineKey lineKeyOf(const Instruction& instruction)
{
    return {instruction.place.file, instruction.place.line};
}

/// In the order of its operands, so a load's first is the one that it fills.
std::vector<int> registersOf(const Instruction& instruction)
{
    static const QRegularExpression name(R"(\bR(\d+)\b)");
    std::vector<int> registers;
    for (const QRegularExpressionMatch& match : name.globalMatch(instruction.text))
        registers.push_back(match.captured(1).toInt());
    return registers;
}

/// A wide load fills the registers after its first too, and a matrix product reads up to four for each that it names.
bool feeds(const Instruction& load, const Instruction& user)
{
    const std::vector<int> filled = registersOf(load);
    const int loaded = load.opcode().contains(".128") ? 4 : load.opcode().contains(".64") ? 2 : 1;
    const int used = user.opcode().contains("MMA") ? 4 : user.opcode().startsWith('D') ? 2 : 1;
    return !filled.empty()
        && std::ranges::any_of(registersOf(user), [&](int read) { return read < filled.front() + loaded && filled.front() < read + used; });
}

/// The nearest before it that ran, going round to the end as a loop does.
const Instruction* lastBefore(const Instructions& instructions, size_t place, const std::function<bool(const Instruction&)>& fits)
{
    for (size_t back = 1; back <= instructions.size(); ++back)
        if (const Instruction& each = instructions[(place + instructions.size() - back) % instructions.size()];
            each.executed > 0 && fits(each))
            return &each;
    return nullptr;
}

} // namespace

double totalOf(const Instructions& instructions, const Weight& weight)
{
    return std::transform_reduce(instructions.begin(), instructions.end(), 0.0, std::plus(), weight);
}

std::optional<SourcePlace> heaviestLine(const Instructions& instructions, const Weight& weight)
{
    std::map<LineKey, double> sums;
    for (const Instruction& each : instructions)
        sums[lineKeyOf(each)] += weight(each);
    const auto most = std::ranges::max_element(sums, {}, [](const auto& each) { return each.second; });
    return most != sums.end() && most->second > 0 ? std::optional(SourcePlace{most->first.first, most->first.second}) : std::nullopt;
}

Weight executionsOf(const QString& opcodes)
{
    return [pattern = QRegularExpression("^(?:" + opcodes + ')')](
               const Instruction& each) { return each.opcode().contains(pattern) ? each.executed : 0; };
}

double samplesOnLinesWith(const Instructions& instructions, const Weight& weight, const Weight& counted)
{
    std::set<LineKey> lines;
    for (const Instruction& each : instructions)
        if (weight(each) > 0)
            lines.insert(lineKeyOf(each));
    return totalOf(instructions, [&](const Instruction& each) { return lines.contains(lineKeyOf(each)) ? counted(each) : 0; });
}

std::optional<SourcePlace> causeOfStall(const Instructions& instructions, const QString& reason)
{
    const Weight isLoad = executionsOf(R"(LDG\b|LDL\b|LD\b|ATOMG?\b|TEX|TLD)");
    const Weight isBarrier = executionsOf(R"(BAR\b|UCGABAR_WAIT)");
    std::map<const Instruction*, double> blame;
    for (size_t i = 0; i < instructions.size(); ++i) {
        const Instruction& waiting = instructions[i];
        const double samples = waiting.stalls.value(reason);
        const Instruction* cause = nullptr;
        if (samples > 0 && reason == "barrier")
            cause = lastBefore(instructions, i, isBarrier);
        else if (samples > 0 && reason == "long_scoreboard")
            cause = lastBefore(instructions, i, [&](const Instruction& each) { return isLoad(each) > 0 && feeds(each, waiting); });
        blame[cause != nullptr ? cause : &waiting] += samples;
    }
    return heaviestLine(instructions, [&](const Instruction& each) { return blame[&each]; });
}

} // namespace gpuci
