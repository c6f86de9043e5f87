#pragma once

// Included ahead of every C++ source. Files written for Python gpuci rely on these headers.

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define GPUCI_API(name) hip##name
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define GPUCI_API(name) cuda##name
#endif

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

namespace gpuci {

/// The runtime's last error, or null. A launch that fails reports nowhere else.
inline const char* lastError()
{
#ifdef GPUCI_API
    const auto status = GPUCI_API(GetLastError)();
    if (status != GPUCI_API(Success))
        return GPUCI_API(GetErrorString)(status);
#endif
    return nullptr;
}

} // namespace gpuci
