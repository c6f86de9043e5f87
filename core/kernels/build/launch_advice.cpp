#include "core/kernels/build/launch_advice.h"

#include <QRegularExpression>

namespace gpuci {

namespace {

std::vector<int> usualBlock(const Usage& usage)
{
    if (usage.axes() <= 1)
        return {256};
    if (usage.globalAxes == usage.axes() && usage.threadAxes <= 1)
        return usage.axes() == 2 ? std::vector{256, 1} : std::vector{128, 1, 1};
    if (usage.threadAxes != std::max(usage.blockAxes, usage.globalAxes))
        return {};
    return usage.axes() == 2 ? std::vector{16, 16} : std::vector{8, 8, 8};
}

/// Empty if a factor cannot be read.
std::optional<bool> equalsBlock(const BlockStep& step, int block)
{
    static const QRegularExpression suffix("[uUlL]+$");
    double product = 1;
    bool known = true;
    for (QString factor : step.factors) {
        const double number = factor == "blockDim" ? block : factor.remove(suffix).toDouble();
        known = known && number > 0;
        product *= number > 0 ? number : 1;
    }
    if (known)
        return product == block;
    // Nobody multiplies a whole block by 1.
    return step.byParameter || product >= block ? std::optional(false) : std::nullopt;
}

} // namespace

std::vector<int> suggestedBlock(const Usage& usage)
{
    std::vector<int> block = usualBlock(usage);
    const bool followsItsBlock = usage.mentions.intersects({"blockDim", "hipBlockDim_x", "get_local_size", "get_global_id"});
    for (size_t axis = 0; axis < block.size(); ++axis) {
        // Blocks that step by anything but their own size would overlap, or leave gaps.
        const QList<BlockStep>& steps = usage.blockSteps.at(axis);
        const auto fits = [&](const BlockStep& step) { return equalsBlock(step, block[axis]).value_or(followsItsBlock); };
        if (usage.groupsThreads || !(steps.isEmpty() || std::ranges::any_of(steps, fits)))
            return {};
    }
    return block;
}

int suggestedExtent(const Usage& usage)
{
    return usage.axes() == 3 ? 128 : 1024;
}

QString suggestedSize(const Usage& usage, const QStringList& counts, const QString& times)
{
    QStringList factors;
    for (qsizetype axis = 0; axis < std::max(usage.axes(), 2); ++axis)
        factors << counts.value(axis, counts.value(0, QString::number(suggestedExtent(usage))));
    return factors.join(times);
}

} // namespace gpuci
