#pragma once

#include "core/project/input_error.h"
#include "kernels/harness/include/gpuci_element.h"
#include "remote/parcel.h"

#include <optional>

namespace gpuci {

/// Where the values lie in a .npy or raw file.
struct DataLayout {
    std::optional<Element> element; ///< A raw file takes the buffer's type.
    quint64 offset = 0;
    quint64 bytes = 0;
};

/// Throws InputError for a .npy file that is damaged or of a kind that cannot be used.
DataLayout readLayout(const remote::File& file);

} // namespace gpuci
