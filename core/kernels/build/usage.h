#pragma once

#include <QSet>
#include <QStringList>
#include <array>

namespace gpuci {

/// What a block's index is multiplied by, as in `blockIdx.x * blockDim.x * 2`.
struct BlockStep {
    QStringList factors; ///< Numbers or names. The block's size along any axis is "blockDim".
    bool byParameter = false;
};

/// What a function's body does, as far as its tokens show.
struct Usage {
    QSet<QString> mentions;
    QSet<QString> writes; ///< Names that it may assign to, or take the address of.
    QSet<QString> writeOnly; ///< Pointer parameters that it stores through, and surely never reads.
    bool dynamicShared = false;
    bool launches = false; ///< With <<<...>>>.

    // How many axes it reads:
    int threadAxes = 0; ///< of threadIdx or get_local_id(),
    int blockAxes = 0; ///< of blockIdx or get_group_id(),
    int globalAxes = 0; ///< and of get_global_id().
    QString lastAxis; ///< As the source reads it, such as "blockIdx.y".
    bool groupsThreads = false; ///< A warp or a block has each point, or it reads its place in a way that is not followed here.
    std::array<QList<BlockStep>, 3> blockSteps; ///< For each axis.
    std::array<QString, 3> bounds; ///< The parameter that each axis's index is compared with, if any.

    static Usage read(const QStringList& body, const QStringList& parameters);

    int axes() const { return std::max({threadAxes, blockAxes, globalAxes}); }
    /// Takes in a function that this one calls.
    void add(const Usage& callee);
};

} // namespace gpuci
