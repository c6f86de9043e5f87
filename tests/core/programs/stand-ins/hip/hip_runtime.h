#pragma once

// As much of HIP as the ROCm example uses. A launch calls the kernel once for each thread.

#include <cstdlib>
#include <cstring>

#define __global__

enum hipError_t { hipSuccess, hipErrorOutOfMemory };
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };

struct dim3 {
    dim3(unsigned size = 0)
        : x(size)
    {
    }

    unsigned x;
};

inline dim3 blockIdx, blockDim, threadIdx;

template <class Kernel, class... Arguments>
void hipLaunchKernelGGL(Kernel kernel, dim3 grid, dim3 block, int /*shared*/, int /*stream*/, Arguments... arguments)
{
    blockDim = block;
    for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < block.x; ++threadIdx.x)
            kernel(arguments...);
}

inline hipError_t hipMalloc(float** memory, size_t bytes)
{
    *memory = static_cast<float*>(std::malloc(bytes));
    return *memory == nullptr ? hipErrorOutOfMemory : hipSuccess;
}

inline hipError_t hipFree(void* memory)
{
    std::free(memory);
    return hipSuccess;
}

inline hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/)
{
    std::memcpy(to, from, bytes);
    return hipSuccess;
}

inline hipError_t hipGetLastError()
{
    return hipSuccess;
}

inline hipError_t hipDeviceSynchronize()
{
    return hipSuccess;
}

inline const char* hipGetErrorString(hipError_t /*error*/)
{
    return "out of memory";
}
