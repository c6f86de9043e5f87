#pragma once

#include "core/text/input_error.h"
#include "kernels/harness/include/gpuci_element.h"
#include "remote/file_bundle.h"

#include <optional>

namespace gpuci {

/// Where the values lie in a .npy or raw file.
struct DataLayout {
    std::optional<Element> element; ///< A raw file takes the buffer's type.
    quint64 offset = 0;
    quint64 bytes = 0;
    QString onlyBytes = {}; ///< For text or a picture, which can fill only a buffer of bytes: why, and the fix.
};

/// Throws InputError for a .npy file that is damaged or of a kind that cannot be used, and for other formats of arrays.
DataLayout readLayout(const remote::File& file);

} // namespace gpuci
