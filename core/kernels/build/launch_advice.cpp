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

} // namespace

std::vector<int> suggestedBlock(const Usage& usage)
{
    std::vector<int> block = usualBlock(usage);
    const bool followsItsBlock = usage.mentions.intersects({"blockDim", "hipBlockDim_x", "get_local_size", "get_global_id"});
    for (size_t axis = 0; axis < block.size(); ++axis) {
        // Blocks that step by anything but their own size would overlap, or leave gaps.
        const QStringList& steps = usage.blockSteps.at(axis);
        const bool stepsByBlock = steps.isEmpty() || steps.indexOf(QRegularExpression(QString("%1[uUlL]*").arg(block[axis]))) >= 0;
        if (usage.groupsThreads || !(followsItsBlock || stepsByBlock))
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
