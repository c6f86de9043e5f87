#pragma once

#include <QString>

namespace gpuci {

struct GeneratedCode {
    QString language; ///< Empty if there are no instructions.
    QString instructions;
};

/// One kernel's instructions from the output of nvdisasm, `nvcc -ptx` or `hipcc -S`, or all the user's
/// kernels' if none has this symbol. Addresses are dropped and labels numbered afresh, so that an edit
/// elsewhere in the file changes nothing.
GeneratedCode readListing(const QString& output, const QString& symbol);

} // namespace gpuci
