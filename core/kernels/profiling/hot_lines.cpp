#include "core/kernels/profiling/hot_lines.h"

#include "core/kernels/build/module.h"
#include "core/kernels/profiling/counters.h"

#include <map>

namespace gpuci {
namespace {

/// The user's file whose path ends most like the host's, or else a library's, by its name alone.
QString shownFileAt(const QString& hostPath, const QStringList& files)
{
    const QStringList theirs = hostPath.split('/');
    const auto sharedParts = [&](const QString& file) {
        const QStringList ours = file.split('/');
        return std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first - ours.rbegin();
    };
    const auto best = std::ranges::max_element(files, {}, sharedParts);
    return best != files.end() && sharedParts(*best) > 0 && !hostPath.contains("-packages/") ? *best : theirs.last();
}

} // namespace

std::vector<HotLine> readHotLines(const QString& csv, const QString& kernel, const QStringList& files)
{
    constexpr size_t mostLines = 20;
    std::map<std::pair<QString, int>, double> samples;
    QHash<QString, double> instructions; // by address, since inlined code is listed under several lines
    QString file;
    bool wanted = false;
    for (const QStringList& row : rowsOfNcuCsv(csv)) {
        const QString first = row.value(0);
        const double count = QString(row.value(row.size() - 1)).remove(',').toDouble();
        if (first == "File Path")
            file = shownFileAt(row.value(1), files);
        else if (first == "Function Name")
            wanted = kernelName(row.value(1)) == kernel;
        else if (wanted && first.isEmpty())
            instructions[row.value(2)] = count;
        else if (wanted && count > 0)
            samples[{file, first.toInt()}] += count;
    }
    const double total = std::accumulate(instructions.begin(), instructions.end(), 0.0);
    std::vector<HotLine> lines;
    for (const auto& [place, count] : samples)
        if (total > 0)
            lines.push_back({place.first, place.second, count / total});
    std::ranges::stable_sort(lines, std::greater{}, &HotLine::share);
    lines.resize(std::min(lines.size(), mostLines));
    return lines;
}

} // namespace gpuci
