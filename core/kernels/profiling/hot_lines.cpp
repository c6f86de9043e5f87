#include "core/kernels/profiling/hot_lines.h"

#include <map>

namespace gpuci {
namespace {

constexpr size_t mostLines = 100;
constexpr size_t mostInstructions = 64;

HotLine hotLineOf(std::vector<const Instruction*> instructions, double allSamples)
{
    constexpr double bytesInSector = 32;
    HotLine line{instructions.front()->place.file, instructions.front()->place.line};
    std::map<QString, double> stalls;
    double executed = 0;
    for (const Instruction* each : instructions) {
        line.share += each->samples / allSamples;
        line.wastedSectors += each->wastedSectors;
        line.bankConflicts += each->bankConflicts;
        line.localBytes += bytesInSector * each->localSectors;
        line.threads += each->threads;
        executed += each->executed;
        for (auto stall = each->stalls.begin(); stall != each->stalls.end(); ++stall)
            stalls[stall.key()] += stall.value();
    }
    line.threads = executed > 0 ? line.threads / executed : 0;
    if (const auto chief = std::ranges::max_element(stalls, {}, [](const auto& each) { return each.second; }); chief != stalls.end())
        line.stall = chief->first;

    std::ranges::stable_sort(
        instructions, std::greater{}, [](const Instruction* each) { return std::pair(each->samples, each->executed); });
    instructions.resize(std::min(instructions.size(), mostInstructions));
    std::ranges::sort(instructions);
    for (const Instruction* each : instructions)
        line.instructions.push_back({each->text, each->samples / allSamples});
    return line;
}

} // namespace

std::vector<HotLine> hotLinesOf(const Instructions& instructions, double allSamples, const std::optional<SourcePlace>& blamed)
{
    std::map<std::pair<QString, int>, std::vector<const Instruction*>> byLine;
    double samples = 0;
    for (const Instruction& each : instructions) {
        byLine[{each.place.file, each.place.line}].push_back(&each);
        samples += each.samples;
    }
    std::vector<HotLine> lines;
    for (const auto& [place, own] : byLine) {
        HotLine& line = lines.emplace_back(hotLineOf(own, std::max({samples, allSamples, 1.0})));
        line.blamed = own.front()->place == blamed;
    }
    std::ranges::stable_sort(lines, std::greater{}, &HotLine::share);
    std::vector<HotLine> kept;
    for (HotLine& line : lines)
        if (line.blamed || (line.share > 0 && kept.size() < mostLines))
            kept.push_back(std::move(line));
    return kept;
}

} // namespace gpuci
